# Four pods collect a quarter of the shards each, into a ReadWriteMany claim named skewscope.
# Once this Job has ended, in either way, apply kubernetes-analyze-job.yaml.
apiVersion: batch/v1
kind: Job
metadata:
  name: skewscope-collect
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 0 # One part's failure does not stop the others.
  activeDeadlineSeconds: 2100
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: skewscope
          image: registry.example.com/skewscope:0.2.0
          command: [sh, -c]
          args:
            - |
              part=$(expr "$JOB_COMPLETION_INDEX" + 1)
              rm -f "/data/parts/$part/snapshot.json.gz"
              exec skewscope collect redis://redis:6379 --user skewscope \
                --max-duration 30m --shard "$part/4" -o "/data/parts/$part"
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: skewscope, key: password}}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: skewscope}
