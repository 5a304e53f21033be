//! The resource types that a diff knows more about than their schemas say.

pub const ACCESS_ENTRY: &str = "AWS::EKS::AccessEntry";
pub const ADDON: &str = "AWS::EKS::Addon";
pub const AUTO_SCALING_GROUP: &str = "AWS::AutoScaling::AutoScalingGroup";
pub const CAPABILITY: &str = "AWS::EKS::Capability";
pub const CLUSTER: &str = "AWS::EKS::Cluster";
pub const IDENTITY_PROVIDER: &str = "AWS::EKS::IdentityProviderConfig";
pub const LAUNCH_TEMPLATE: &str = "AWS::EC2::LaunchTemplate";
pub const LOG_GROUP: &str = "AWS::Logs::LogGroup";
pub const LUSTRE: &str = "AWS::FSx::FileSystem";
pub const LUSTRE_LINK: &str = "AWS::FSx::DataRepositoryAssociation";
pub const MANAGED_GROUP: &str = "AWS::EKS::Nodegroup";
pub const POD_IDENTITY: &str = "AWS::EKS::PodIdentityAssociation";
pub const SUBNET: &str = "AWS::EC2::Subnet";

/// The parts of a network, in whichever stack they are.
pub const NETWORK: [&str; 12] = [
    "AWS::EC2::EIP",
    "AWS::EC2::EgressOnlyInternetGateway",
    "AWS::EC2::InternetGateway",
    "AWS::EC2::NatGateway",
    "AWS::EC2::Route",
    "AWS::EC2::RouteTable",
    SUBNET,
    "AWS::EC2::SubnetRouteTableAssociation",
    "AWS::EC2::VPC",
    "AWS::EC2::VPCCidrBlock",
    "AWS::EC2::VPCEndpoint",
    "AWS::EC2::VPCGatewayAttachment",
];
