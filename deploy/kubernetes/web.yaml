# Takes webhooks and shows the dashboard. It runs no pull request, so it needs nothing special.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lattice-web
spec:
  replicas: 2
  selector:
    matchLabels: {app: lattice, role: web}
  template:
    metadata:
      labels: {app: lattice, role: web}
    spec:
      automountServiceAccountToken: false
      # They would add variables named LATTICE_*.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: lattice, role: web}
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
            - {name: LATTICE_ROLE, value: web}
            - {name: LATTICE_SHUTDOWN_GRACE, value: 10s}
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
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: credentials, mountPath: /etc/lattice, readOnly: true}
            - {name: data, mountPath: /var/lib/lattice}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: credentials
          secret: {secretName: lattice, defaultMode: 0440}
        - name: data
          emptyDir: {sizeLimit: 100Mi}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
---
# Point your Ingress or Gateway, which ends TLS, at this.
apiVersion: v1
kind: Service
metadata:
  name: lattice
spec:
  selector: {app: lattice, role: web}
  ports:
    - {name: http, port: 80, targetPort: http}
---
# GitHub does not send an event again by itself.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lattice-web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: lattice, role: web}
