//! The Kubernetes name of an access entry that is given none.

/// What EKS derives from the entry's `principal`: a role's sessions, or else the ARN itself. An
/// update cannot ask for none, so it sends this.
pub fn usual_username(principal: &str) -> String {
    let Some((account, path)) = principal.split_once(":role/") else {
        return principal.to_owned();
    };
    let (account, role) = (account.replace(":iam:", ":sts:"), path.rsplit('/').next());
    format!("{account}:assumed-role/{}/{{{{SessionName}}}}", role.unwrap_or(path))
}
