use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A service account or an add-on is to get permissions, and its pods use a role that eksmith does not make.
    ///
    /// eksmith never changes an existing role, or a `targetRoleArn`. The same goes for an add-on that
    /// needs access to a store, such as the driver of a bucket's claims, if it has an existing role, was
    /// adopted without one, or is installed by a chart or by the cluster's owner. Give its role that
    /// access yourself, and allow this rule.
    ///
    /// ```yaml
    /// serviceAccounts:
    ///   jobs/worker: {role: {arn: "arn:aws:iam::111122223333:role/worker"}}
    /// storage:
    ///   buckets: {data: {write: [jobs/worker]}}
    /// ```
    ///
    /// Give that role the permissions yourself, or let eksmith make the role.
    ///
    /// ```yaml
    /// storage:
    ///   buckets: {data: {write: [jobs/worker]}}
    /// ```
    Error "foreign-grant",
    example_fails_at: "storage.buckets.data.write[0]",
};
