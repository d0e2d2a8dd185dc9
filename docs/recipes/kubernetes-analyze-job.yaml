# Merges the parts from kubernetes-indexed-job.yaml. A missing part exits 3.
apiVersion: batch/v1
kind: Job
metadata:
  name: skewscope-analyze
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: skewscope
          image: registry.example.com/skewscope:0.2.0
          command: [sh, -c, exec skewscope analyze /data/parts/*/snapshot.json.gz --history /data/history --name prod --format markdown]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: skewscope}
