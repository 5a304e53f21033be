apiVersion: eksmith/v1
name: {{ name }}
region: {{ region }}
version: "1.36"
nodeGroups:
  workers:
    size: {min: 2, max: 4}
