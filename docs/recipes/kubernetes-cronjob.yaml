# Needs a Secret and a PersistentVolumeClaim that are both named skewscope.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: skewscope
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # A failed gate is an answer. Do not scan again for it.
      activeDeadlineSeconds: 2100
      template:
        spec:
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch}
          containers:
            - name: skewscope
              image: registry.example.com/skewscope:0.2.0
              command: [skewscope]
              args:
                - audit
                - redis://redis:6379
                - --user=skewscope
                - --max-duration=30m
                - --history=/data/history
                - --name=prod
                - --format=markdown # Masks secrets in the pod's log.
              env:
                - name: REDISCLI_AUTH
                  valueFrom: {secretKeyRef: {name: skewscope, key: password}}
              resources:
                requests: {cpu: 500m, memory: 1Gi}
              volumeMounts: [{name: data, mountPath: /data}]
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: skewscope}
