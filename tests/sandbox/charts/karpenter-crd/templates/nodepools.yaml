# A stand-in, with far fewer rules than Karpenter's own definition.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepools.karpenter.sh
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodePool, plural: nodepools}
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
              required: [template]
              properties:
                replicas: {type: integer, minimum: 0}
                weight: {type: integer, minimum: 1, maximum: 100}
                limits:
                  type: object
                  additionalProperties: {x-kubernetes-int-or-string: true}
                disruption:
                  type: object
                  required: [consolidateAfter]
                  properties:
                    consolidateAfter: {type: string, pattern: '^(([0-9]+[smh])+|Never)$'}
                    consolidationPolicy:
                      type: string
                      enum: [WhenEmpty, WhenEmptyOrUnderutilized, Balanced]
                    budgets:
                      type: array
                      items:
                        type: object
                        properties:
                          nodes: {type: string}
                          schedule: {type: string}
                          duration: {type: string}
                          reasons: {type: array, items: {type: string}}
                template:
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      type: object
                      required: [nodeClassRef, requirements]
                      properties:
                        expireAfter: {type: string, pattern: '^(([0-9]+[smh])+|Never)$'}
                        terminationGracePeriod: {type: string}
                        nodeClassRef:
                          type: object
                          required: [group, kind, name]
                          properties:
                            group: {type: string}
                            kind: {type: string}
                            name: {type: string}
                        requirements:
                          type: array
                          maxItems: 100
                          items:
                            type: object
                            required: [key, operator]
                            properties:
                              key: {type: string}
                              operator:
                                type: string
                                enum: [In, NotIn, Exists, DoesNotExist, Gt, Gte, Lt, Lte]
                              values: {type: array, items: {type: string}}
                              minValues: {type: integer}
                        taints:
                          type: array
                          items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        startupTaints:
                          type: array
                          items: {type: object, x-kubernetes-preserve-unknown-fields: true}
