//! What differs between AWS's partitions and zones.

/// Zones that cannot hold a control plane, by id: their names differ from account to account.
pub(crate) const NO_CONTROL_PLANE: [&str; 3] = ["cac1-az3", "use1-az3", "usw1-az2"];

/// What the name of most VPC endpoints starts with, and that of every gateway endpoint.
const USUAL_ENDPOINT_PREFIX: &str = "com.amazonaws";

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

    /// Whether EKS runs pods on Fargate, by CloudFormation's schemas for each region.
    pub fn has_fargate(self) -> bool {
        self.name != "aws-us-gov"
    }
}

/// What stands before and after `.REGION.SERVICE` in the name of an interface endpoint.
pub(crate) fn endpoint_affixes(region: &str, service: &str) -> (&'static str, &'static str) {
    let mut lines = include_str!("endpoint_names.txt").lines().filter(|it| !it.starts_with('#'));
    let listed = lines.find_map(|line| {
        let mut words = line.split(' ');
        let (regions, (prefix, suffix)) = (words.next()?, words.next()?.split_once('*')?);
        (region.starts_with(regions) && words.any(|it| it == service)).then_some((prefix, suffix))
    });
    listed.unwrap_or((USUAL_ENDPOINT_PREFIX, ""))
}

/// The registry that holds the images of EKS's add-ons in a region, from the EKS User Guide.
pub(crate) fn addon_registry(region: &str) -> Option<String> {
    let account = match region {
        "af-south-1" => "877085696533",
        "ap-east-1" => "800184023465",
        "ap-east-2" => "533267051163",
        "ap-south-2" => "900889452093",
        "ap-southeast-3" => "296578399912",
        "ap-southeast-4" => "491585149902",
        "ap-southeast-5" => "151610086707",
        "ap-southeast-6" => "333609536671",
        "ap-southeast-7" => "121268973566",
        "ca-west-1" => "761377655185",
        "cn-north-1" => "918309763551",
        "cn-northwest-1" => "961992271922",
        "eu-central-2" => "900612956339",
        "eu-south-1" => "590381155156",
        "eu-south-2" => "455263428931",
        "eusc-de-east-1" => "877088126301",
        "il-central-1" => "066635153087",
        "me-central-1" => "759879836304",
        "me-south-1" => "558608220178",
        "mx-central-1" => "730335286997",
        "us-gov-east-1" => "151742754352",
        "us-gov-west-1" => "013241004608",
        "ap-northeast-1" | "ap-northeast-2" | "ap-northeast-3" | "ap-south-1"
        | "ap-southeast-1" | "ap-southeast-2" | "ca-central-1" | "eu-central-1" | "eu-north-1"
        | "eu-west-1" | "eu-west-2" | "eu-west-3" | "sa-east-1" | "us-east-1" | "us-east-2"
        | "us-west-1" | "us-west-2" => "602401143452",
        _ => return None,
    };
    let domain = match Partition::of(region).name {
        "aws-cn" => "amazonaws.com.cn",
        "aws-eusc" => "amazonaws.eu",
        _ => "amazonaws.com",
    };
    Some(format!("{account}.dkr.ecr.{region}.{domain}"))
}
