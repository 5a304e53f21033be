# A stand-in for Auto Mode's node class.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeclasses.eks.amazonaws.com
spec:
  group: eks.amazonaws.com
  scope: Cluster
  names: {kind: NodeClass, plural: nodeclasses}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              required: [subnetSelectorTerms, securityGroupSelectorTerms]
              x-kubernetes-validations:
                - rule: has(self.role) != has(self.instanceProfile)
                  message: must specify exactly one of role and instanceProfile
              properties:
                snatPolicy: {type: string, enum: [Random, Disabled]}
                networkPolicy: {type: string, enum: [DefaultAllow, DefaultDeny]}
                networkPolicyEventLogs: {type: string, enum: [Enabled, Disabled]}
                ephemeralStorage:
                  type: object
                  properties:
                    size: {type: string}
                    iops: {type: integer}
                    throughput: {type: integer}
                    kmsKeyID: {type: string}
                advancedCompute: {type: object, x-kubernetes-preserve-unknown-fields: true}
                advancedNetworking: {type: object, x-kubernetes-preserve-unknown-fields: true}
                advancedSecurity: {type: object, x-kubernetes-preserve-unknown-fields: true}
                certificateBundles:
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
                podSubnetSelectorTerms:
                  type: array
                  items:
                    type: object
                    minProperties: 1
                    properties:
                      id: {type: string}
                      tags: {type: object, additionalProperties: {type: string}}
                podSecurityGroupSelectorTerms:
                  type: array
                  items:
                    type: object
                    minProperties: 1
                    properties:
                      id: {type: string}
                      name: {type: string}
                      tags: {type: object, additionalProperties: {type: string}}
