apiVersion: eksmith/v1
name: {{ name }}
region: {{ region }}
version: "1.36"
network:
  nat: none
  endpoints: true
controlPlane:
  # Run `eksmith deploy` and kubectl from a network that reaches the VPC.
  endpoint: {public: false, private: true}
nodeGroups:
  workers:
    size: {min: 2, max: 4}
