# A stand-in, with far fewer rules than Karpenter's own definition.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ec2nodeclasses.karpenter.k8s.aws
spec:
  group: karpenter.k8s.aws
  scope: Cluster
  names: {kind: EC2NodeClass, plural: ec2nodeclasses}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
      schema:
        openAPIV3Schema:
          description: Karpenter
          type: object
          required: [spec]
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              required: [amiSelectorTerms, subnetSelectorTerms, securityGroupSelectorTerms]
              x-kubernetes-validations:
                - rule: has(self.role) != has(self.instanceProfile)
                  message: must specify exactly one of role and instanceProfile
                - rule: has(self.amiFamily) || has(self.amiSelectorTerms[0].alias)
                  message: must specify amiFamily if amiSelectorTerms does not contain an alias
                - rule: size(self.amiSelectorTerms) == 1 || !has(self.amiSelectorTerms[0].alias)
                  message: an alias must be the only term
              properties:
                amiFamily:
                  type: string
                  enum: [AL2, AL2023, Bottlerocket, Custom, Windows2019, Windows2022, Windows2025]
                userData: {type: string}
                context: {type: string}
                associatePublicIPAddress: {type: boolean}
                detailedMonitoring: {type: boolean}
                ipPrefixCount: {type: integer}
                instanceStorePolicy: {type: string, enum: [RAID0]}
                connectionTracking: {type: object, x-kubernetes-preserve-unknown-fields: true}
                cpuOptions: {type: object, x-kubernetes-preserve-unknown-fields: true}
                kubelet: {type: object, x-kubernetes-preserve-unknown-fields: true}
                metadataOptions: {type: object, x-kubernetes-preserve-unknown-fields: true}
                blockDeviceMappings:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                networkInterfaces:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                role: {type: string}
                instanceProfile: {type: string}
                tags: {type: object, additionalProperties: {type: string}}
                placementGroupSelector: {type: object, x-kubernetes-preserve-unknown-fields: true}
                subnetSelectorTerms:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    minProperties: 1
                    properties:
                      id: {type: string}
                      tags: {type: object, additionalProperties: {type: string}}
                securityGroupSelectorTerms:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    minProperties: 1
                    properties:
                      id: {type: string}
                      name: {type: string}
                      tags: {type: object, additionalProperties: {type: string}}
                capacityReservationSelectorTerms:
                  type: array
                  items:
                    type: object
                    minProperties: 1
                    properties:
                      id: {type: string}
                      ownerID: {type: string}
                      instanceMatchCriteria: {type: string}
                      tags: {type: object, additionalProperties: {type: string}}
                amiSelectorTerms:
                  type: array
                  minItems: 1
                  items:
                    type: object
                    minProperties: 1
                    properties:
                      alias: {type: string}
                      id: {type: string}
                      name: {type: string}
                      owner: {type: string}
                      ssmParameter: {type: string}
                      tags: {type: object, additionalProperties: {type: string}}
