"""CloudFormation: templates, change sets and stacks."""
