//! Compares what is deployed with what is wanted, and asks AWS and the cluster what decides whether
//! a change needs consent.

use anyhow::Result;
use eksmith_constructs::assembly::{Assembly, reserved_groups};
use eksmith_constructs::diff::{Diff, add_off_values, vacated_reservations};

use super::block;
use super::deployed::{Deployed, Inside, as_stack};
use super::request::Request;
use crate::clients::aws::During;
use crate::ops::nodes::Nodes;
use crate::ops::session::Session;
use crate::source::approvals::granted;

impl Deployed {
    /// What `request` would change, and the values of `--allow-delete` that its approvals give.
    ///
    /// `request` gains those values, and keeps the approvals that it may spend. `wanted` gains the off
    /// values of the settings that it has lost.
    pub async fn compare(
        &mut self,
        session: &Session,
        wanted: &mut Assembly,
        request: &mut Request,
    ) -> Result<(Diff, Vec<String>)> {
        let mut approvals = self.unspent(std::mem::take(&mut request.approvals)).await?;
        approvals.retain(|approval| request.includes(&approval.step));
        // An approval knows its step as it was synthesized.
        let approved = granted(&approvals, wanted);
        request.allow_delete.extend(approved.clone());
        request.approvals = approvals;
        add_off_values(&self.assembly, wanted);
        self.forget_missing(|step| request.includes(step));
        self.observed.agreed.clone_from(&request.allow_delete);
        self.observe(session, wanted).await?;
        let mut diff = self.diff(wanted);
        diff.changes.retain(|change| request.includes(&change.step));
        Ok((diff, approved))
    }

    /// Fills in [`Deployed::observed`]. It asks only about what `wanted` would change.
    async fn observe(&mut self, session: &Session, wanted: &Assembly) -> Result<()> {
        let caller = &session.aws.caller().await?.arn;
        let is_creator = self.creator.as_ref().is_some_and(|creator| creator.is(caller));
        self.observed.caller = (!is_creator).then(|| caller.clone());

        for (name, step) in &wanted.steps {
            let held = self.stacks.get(name).filter(|held| held.is_at_rest());
            let emptied = as_stack(step).and_then(|it| it.group.as_ref()).filter(|group| {
                group.max == 0 || held.is_some_and(|held| block::moves(group, &held.revision))
            });
            let running = self.assembly.steps.get(name).and_then(|it| as_stack(it)?.group.as_ref());
            if let (Some(_), Some(held), Some(running)) = (emptied, held, running)
                && let Ok(nodes) = Nodes::of(session, running, &held.stack)
            {
                self.observed.nodes.insert(name.clone(), nodes.live().await?.desired);
            }
        }

        self.observe_reservations(session, wanted).await?;

        let Inside::Read(steps) = &self.inside else { return Ok(()) };
        steps.observe(&self.outputs, session.limit, &mut self.observed).await?;
        if !self.diff(wanted).changes.is_empty() {
            let kube = &steps.kube;
            let (drivers, maps_people) =
                tokio::try_join!(kube.storage_drivers(), kube.maps_people())?;
            (self.observed.storage_drivers, self.observed.maps_people) =
                (Some(drivers), maps_people);
        }
        self.observe_lost_volumes().await
    }

    /// The room in each reservation that a group is to leave, and the nodes of the groups there.
    async fn observe_reservations(&mut self, session: &Session, wanted: &Assembly) -> Result<()> {
        if reserved_groups(&self.assembly).next().is_none() {
            return Ok(());
        }
        let mut vacated = vacated_reservations(&self.assembly, &self.diff(wanted).changes);
        vacated.retain(|id| reserved_groups(wanted).any(|(.., own)| own == *id));
        if vacated.is_empty() {
            return Ok(());
        }
        let listing = session.aws.ec2.describe_capacity_reservations().into_paginator().items();
        let listed = listing.send().try_collect().await;
        for reservation in listed.during("ec2:DescribeCapacityReservations")? {
            let id = reservation.capacity_reservation_id().filter(|id| vacated.contains(id));
            let free = reservation.available_instance_count.and_then(|it| it.try_into().ok());
            self.observed.reserved_room.extend(id.map(str::to_owned).zip(free));
        }
        for (step, group, _) in reserved_groups(&self.assembly).filter(|it| vacated.contains(it.2))
        {
            let held = self.stacks.get(step).filter(|held| held.is_at_rest());
            if let Some(nodes) = held.and_then(|held| Nodes::of(session, group, &held.stack).ok()) {
                self.observed.nodes.insert(step.to_owned(), nodes.live().await?.desired);
            }
        }
        Ok(())
    }
}
