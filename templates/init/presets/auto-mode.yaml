apiVersion: eksmith/v1
name: {{ name }}
region: {{ region }}
version: "1.36"
autoMode: true
