//! A network that eksmith did not make.

use serde_json::{Value as Json, json};

use super::Sandbox;

/// A VPC in us-west-2 whose two private subnets reach the internet through a NAT gateway.
pub struct ExistingVpc {
    pub id: String,
    pub private_subnets: [String; 2],
}

impl Sandbox {
    /// Makes a resource that no stack holds, and gives its id.
    #[track_caller]
    pub fn plant(&self, kind: &str, properties: Json) -> String {
        let made = self.post("resources", json!({"type": kind, "properties": properties}));
        made["id"].as_str().unwrap().to_owned()
    }
}

impl ExistingVpc {
    pub fn new(sandbox: &Sandbox) -> Self {
        let make = |kind: &str, properties| sandbox.plant(&format!("AWS::EC2::{kind}"), properties);
        let id = make("VPC", json!({"CidrBlock": "10.7.0.0/16", "EnableDnsHostnames": true}));
        let subnet = |third: u8, zone: &str, way_out: (&str, &str)| {
            let range = format!("10.7.{third}.0/24");
            let subnet =
                make("Subnet", json!({"VpcId": id, "CidrBlock": range, "AvailabilityZone": zone}));
            let table = make("RouteTable", json!({"VpcId": id}));
            make("SubnetRouteTableAssociation", json!({"RouteTableId": table, "SubnetId": subnet}));
            let (kind, target) = way_out;
            make(
                "Route",
                json!({"RouteTableId": table, "DestinationCidrBlock": "0.0.0.0/0", kind: target}),
            );
            subnet
        };

        let gateway = make("InternetGateway", json!({}));
        make("VPCGatewayAttachment", json!({"VpcId": id, "InternetGatewayId": gateway}));
        let public = subnet(0, "us-west-2a", ("GatewayId", &gateway));
        let address = sandbox.post("resources", json!({"type": "AWS::EC2::EIP"}));
        let allocation = &address["attributes"]["AllocationId"];
        let nat = make("NatGateway", json!({"SubnetId": public, "AllocationId": allocation}));
        let private_subnets = [(1, "us-west-2b"), (2, "us-west-2c")]
            .map(|(third, zone)| subnet(third, zone, ("NatGatewayId", &nat)));
        Self { id, private_subnets }
    }

    /// The lines of a config that put a cluster in it.
    pub fn config(&self) -> String {
        let (id, subnets) = (&self.id, self.private_subnets.join(", "));
        format!("network:\n  existing: {{vpcId: {id}, privateSubnets: [{subnets}]}}\n")
    }
}
