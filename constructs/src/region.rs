//! What differs between AWS's partitions and zones.

/// Zones that cannot hold a control plane, by id: their names differ from account to account.
pub(crate) const NO_CONTROL_PLANE: [&str; 3] = ["cac1-az3", "use1-az3", "usw1-az2"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Partition {
    /// As ARNs spell it.
    pub name: &'static str,
    /// The service principal of EC2.
    pub ec2_principal: &'static str,
}

impl Partition {
    pub fn of(region: &str) -> Self {
        const OTHERS: [(&str, &str, &str); 7] = [
            ("cn-", "aws-cn", "ec2.amazonaws.com.cn"),
            ("eu-isoe-", "aws-iso-e", "ec2.amazonaws.com"),
            ("eusc-", "aws-eusc", "ec2.amazonaws.com"),
            ("us-gov-", "aws-us-gov", "ec2.amazonaws.com"),
            ("us-iso-", "aws-iso", "ec2.c2s.ic.gov"),
            ("us-isob-", "aws-iso-b", "ec2.sc2s.sgov.gov"),
            ("us-isof-", "aws-iso-f", "ec2.amazonaws.com"),
        ];
        let other = OTHERS.into_iter().find(|(prefix, ..)| region.starts_with(prefix));
        let (_, name, ec2_principal) = other.unwrap_or(("", "aws", "ec2.amazonaws.com"));
        Self { name, ec2_principal }
    }

    /// Each name under which EC2 may be passed a role.
    pub fn ec2_principals(self) -> Vec<&'static str> {
        let mut names = vec!["ec2.amazonaws.com", self.ec2_principal];
        names.dedup();
        names
    }

    /// What the name of a service's VPC endpoint starts with.
    pub fn endpoint_domain(self, service: &str) -> &'static str {
        let is_core = matches!(service, "ec2" | "ecr.api" | "ecr.dkr");
        match (self.name, service) {
            ("aws-cn", "cloudformation" | "eks" | "sts") => "cn.com.amazonaws",
            ("aws-cn", _) if is_core => "cn.com.amazonaws",
            ("aws-iso", _) if is_core => "gov.ic.c2s",
            ("aws-iso-b", _) if is_core => "gov.sgov.sc2s",
            _ => "com.amazonaws",
        }
    }
}
