//! The least IAM policy for a cluster, worked out offline: eksmith's own [`calls`], and what
//! CloudFormation's [`handlers`] do for each resource of its templates.

mod calls;
mod handlers;
mod names;
mod neighbours;
mod policy;
mod subject;

use handlers::Work;
pub use policy::{MANAGED_POLICY_LIMIT, Policy};
pub use subject::Subject;

/// A command that calls AWS.
#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Lock,
    Diff,
    Drift,
    Status,
    Kubeconfig,
    Deploy,
    Roll,
    Destroy,
    Janitor,
    NodeConfig,
    Import,
    Adopt,
    Release,
}

impl Command {
    /// Those of a cluster's ordinary life.
    pub const USUAL: [Self; 4] = [Self::Status, Self::Deploy, Self::Roll, Self::Destroy];

    /// The commands whose calls it makes too, and itself.
    fn with_its_parts(self) -> Vec<Self> {
        let parts: &[Self] = match self {
            Self::Diff => &[Self::Drift],
            Self::Roll => &[Self::Diff, Self::Status],
            Self::Deploy => &[Self::Lock, Self::Roll],
            Self::Janitor => &[Self::Destroy],
            Self::Import => &[Self::Lock],
            Self::Adopt => &[Self::Import, Self::Deploy],
            Self::Release => &[Self::Deploy],
            _ => &[],
        };
        parts.iter().flat_map(|part| part.with_its_parts()).chain([self]).collect()
    }
}

impl Policy {
    /// Adds what the caller of `commands` needs.
    pub fn allow_caller(&mut self, subject: &Subject<'_>, commands: &[Command]) {
        let commands = Vec::from_iter(commands.iter().flat_map(|it| it.with_its_parts()));
        let has = |command| commands.contains(&command);
        calls::allow(self, subject, &commands);
        if has(Command::Drift) {
            handlers::allow(self, subject, Work::Read);
        }
        // Even a roll changes a stack, if its group is managed and rolled by hand.
        let changes_stacks =
            has(Command::Deploy) || (has(Command::Roll) && subject.has_managed_group());
        match &subject.cluster().deploy_role {
            Some(role) if changes_stacks || has(Command::Destroy) => {
                self.allow("iam:PassRole", [role.clone()])
            }
            None if changes_stacks => handlers::allow(self, subject, Work::Write),
            None if has(Command::Destroy) => handlers::allow(self, subject, Work::Delete),
            _ => {}
        }
        neighbours::allow_borrowed(self, subject);
    }

    /// Adds what the role that CloudFormation acts as needs.
    pub fn allow_deploy_role(&mut self, subject: &Subject<'_>) {
        handlers::allow(self, subject, Work::Write);
        neighbours::allow_borrowed(self, subject);
    }
}
