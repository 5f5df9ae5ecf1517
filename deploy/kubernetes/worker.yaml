# Judges pull requests, on nodes that have the two profiles below.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lattice-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: lattice, role: worker}
  template:
    metadata:
      labels: {app: lattice, role: worker}
    spec:
      automountServiceAccountToken: false
      # They would add variables named LATTICE_*.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 600
      nodeSelector: {lattice/sandbox: ready}
      # Kubernetes unmasks /proc only in a user namespace.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
      containers:
        - name: lattice
          image: lattice
          args: [serve, --config, /etc/lattice/config.yaml]
          envFrom:
            - configMapRef: {name: lattice}
          env:
            - {name: LATTICE_ROLE, value: worker}
            - {name: LATTICE_SHUTDOWN_GRACE, value: 9m}
            - {name: LATTICE_WORKERS, value: "2"}
            - name: LATTICE_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: lattice-database, key: url}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9464}
          # Migrations run before the port answers.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            # Two runs at the sandbox's default limits, a warm-up and the service.
            requests: {cpu: "2", memory: 8Gi, ephemeral-storage: 60Gi}
            limits: {memory: 13Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            # The sandbox needs these three: the defaults deny it namespaces, mounts and a /proc.
            seccompProfile: {type: Localhost, localhostProfile: lattice.json}
            appArmorProfile: {type: Localhost, localhostProfile: lattice} # remove on nodes without AppArmor
            procMount: Unmasked
          volumeMounts:
            - {name: credentials, mountPath: /etc/lattice, readOnly: true}
            - {name: data, mountPath: /var/lib/lattice}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: credentials
          secret: {secretName: lattice, defaultMode: 0440}
        # Mirrors and caches, which a new pod fills again. Overlays need the node's own disk, never NFS.
        - name: data
          emptyDir: {sizeLimit: 100Gi}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
