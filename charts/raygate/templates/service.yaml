apiVersion: v1
kind: Service
{{ include "raygate.metadata" (list . "") }}
spec:
  selector:
    {{- include "raygate.selector" . | nindent 4 }}
  ports:
    - name: https
      port: {{ .Values.service.port }}
      targetPort: webhook
    - name: metrics
      port: {{ .Values.ports.metrics }}
      targetPort: metrics
