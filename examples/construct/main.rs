//! A construct of your own: a queue, a worker that may read it, and a budget for that worker.

use eksmith::prelude::*;
use serde_json::json;

#[derive(Debug)]
struct QueueWorker {
    name: &'static str,
}

impl Construct for QueueWorker {
    fn path(&self) -> Path {
        self.name.into()
    }

    fn build(&self, scope: &mut Scope<'_>) {
        let mut stack = scope.stack();
        let queue = stack.add("Queue", RawResource::new("AWS::SQS::Queue", json!({})));
        scope.add_stack(stack);

        let reads_queue = Statement::allow(["sqs:DeleteMessage", "sqs:ReceiveMessage"])
            .on([queue.attribute("Arn")]);
        let account =
            ServiceAccount::new(self.name, self.name).role(Role::new().statement(reads_queue));
        let queue_url: Text = queue.reference();
        let chart = Chart::new(self.name, "chart").namespace(self.name).values(json!({
            "serviceAccount": self.name,
            "env": {
                "CLUSTER_ENDPOINT": scope.cluster().endpoint(),
                "QUEUE_URL": queue_url,
                "ROLE_ARN": account.role_arn(),
            },
        }));
        let budget = Manifest::new(self.name).after(&chart).object(json!({
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": {"name": self.name, "namespace": self.name},
            "spec": {"maxUnavailable": 1, "selector": {"matchLabels": {"app": self.name}}},
        }));
        scope.add(&account);
        scope.add(&chart);
        scope.add(&budget);
    }
}

fn main() -> eksmith::Result<()> {
    Cluster::new("workers", "us-west-2", "1.36")
        .with(NodeGroup::managed("general"))
        .with(QueueWorker { name: "thumbnails" })
        .run()
}
