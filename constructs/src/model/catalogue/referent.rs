//! What resources' properties and attributes refer to, which CloudFormation's schemas seldom say.

/// What an id, a name or an ARN refers to. Each is named as its kind of deploy-time value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Referent {
    ImageId,
    KeyArn,
    PolicyArn,
    RoleArn,
    RoleName,
    SecurityGroupId,
    SubnetId,
    VpcId,
}

impl Referent {
    /// What a resource type takes for `property`, or for each item of it, at any depth.
    pub fn taken_by(resource_type: &str, property: &str) -> Option<Self> {
        let resource = resource_type.strip_prefix("AWS::")?;
        Some(match (resource, resource.split_once("::")?.0, property) {
            (_, "IAM", "Roles") | ("IAM::RolePolicy", _, "RoleName") => Self::RoleName,
            (_, "IAM", "ManagedPolicyArns" | "PermissionsBoundary") => Self::PolicyArn,
            (_, "EKS", "NodeRole")
            | (_, "S3" | "Lambda", "Role")
            | (_, "EC2", "IamFleetRole" | "DeliverCrossAccountRole" | "DeliverLogsPermissionArn") => {
                Self::RoleArn
            }
            (_, "EKS" | "KMS", "KeyArn" | "PrimaryKeyArn" | "TargetKeyId") => Self::KeyArn,
            (_, "EC2" | "AutoScaling", "ImageId") => Self::ImageId,
            (_, _, "Subnets" | "VPCZoneIdentifier") => Self::SubnetId,
            // An instance takes names there.
            ("EC2::Instance" | "EC2::LaunchTemplate", _, "SecurityGroups") => return None,
            (_, _, "SecurityGroups" | "SourceSecurityGroups")
            | (_, "EC2", "Groups" | "GroupSet")
            | ("EC2::SecurityGroupIngress" | "EC2::SecurityGroupEgress", _, "GroupId") => {
                Self::SecurityGroupId
            }
            _ => return Self::named(property),
        })
    }

    /// What a resource type gives for `attribute`. An empty name stands for `Ref`.
    pub fn given_by(resource_type: &str, attribute: &str) -> Option<Self> {
        Some(match (resource_type.strip_prefix("AWS::")?, attribute) {
            ("EC2::SecurityGroup", "" | "Id" | "GroupId")
            | ("EC2::VPC", "DefaultSecurityGroup") => Self::SecurityGroupId,
            ("EC2::Subnet", "") => Self::SubnetId,
            ("EC2::VPC", "") => Self::VpcId,
            ("IAM::ManagedPolicy", "" | "PolicyArn") => Self::PolicyArn,
            ("IAM::Role", "Arn") => Self::RoleArn,
            ("IAM::Role", "") | ("IAM::ServiceLinkedRole", "" | "RoleName") => Self::RoleName,
            ("KMS::Key" | "KMS::ReplicaKey", "Arn")
            | ("EKS::Cluster", "EncryptionConfigKeyArn") => Self::KeyArn,
            _ => return Self::named(attribute),
        })
    }

    /// Whether that attribute will do for it. Most that take a key's ARN take its id or alias too.
    pub(crate) fn is_met_by(self, resource_type: &str, attribute: &str) -> bool {
        Self::given_by(resource_type, attribute) == Some(self)
            || (self == Self::KeyArn && resource_type.starts_with("AWS::KMS::"))
    }

    /// The resource type and the attribute to suggest for it.
    pub(crate) fn usual_source(self) -> (&'static str, &'static str) {
        match self {
            Self::ImageId => ("AWS::ImageBuilder::Image", "ImageId"),
            Self::KeyArn => ("AWS::KMS::Key", "Arn"),
            Self::PolicyArn => ("AWS::IAM::ManagedPolicy", ""),
            Self::RoleArn => ("AWS::IAM::Role", "Arn"),
            Self::RoleName => ("AWS::IAM::Role", ""),
            Self::SecurityGroupId => ("AWS::EC2::SecurityGroup", "GroupId"),
            Self::SubnetId => ("AWS::EC2::Subnet", ""),
            Self::VpcId => ("AWS::EC2::VPC", ""),
        }
    }

    /// Whether `attribute` is the resource's own id, name or ARN. A custom resource, a nested stack
    /// or any other attribute may hold whatever it likes.
    pub(crate) fn is_of_itself(resource_type: &str, attribute: &str) -> bool {
        matches!(attribute, "" | "Arn")
            && resource_type.starts_with("AWS::")
            && !resource_type.starts_with("AWS::CloudFormation::")
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::ImageId => "an image's id",
            Self::KeyArn => "a key's ARN",
            Self::PolicyArn => "a policy's ARN",
            Self::RoleArn => "a role's ARN",
            Self::RoleName => "a role's name",
            Self::SecurityGroupId => "a security group's id",
            Self::SubnetId => "a subnet's id",
            Self::VpcId => "a VPC's id",
        }
    }

    /// What the ending of a name says, in any service. All that take a key's id take its ARN too.
    pub(crate) fn named(name: &str) -> Option<Self> {
        const ENDINGS: [(&str, Referent); 9] = [
            ("kmskey", Referent::KeyArn),
            ("kmskeyarn", Referent::KeyArn),
            ("kmskeyid", Referent::KeyArn),
            ("kmskeyidentifier", Referent::KeyArn),
            ("kmsmasterkeyid", Referent::KeyArn),
            ("rolearn", Referent::RoleArn),
            ("securitygroupid", Referent::SecurityGroupId),
            ("subnetid", Referent::SubnetId),
            ("vpcid", Referent::VpcId),
        ];
        let name = name.trim_end_matches('s').to_ascii_lowercase();
        ENDINGS.into_iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, referent)| referent)
    }
}
