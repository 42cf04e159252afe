{{- $name := include "raygate.name" . -}}
{{- if eq .Values.certificates.mode "selfManaged" -}}
{{- /* raygate fills it. With no `data` here, upgrades and GitOps tools leave the contents alone. */ -}}
apiVersion: v1
kind: Secret
{{ include "raygate.metadata" (list . "-cert") }}
type: Opaque
{{- else if eq .Values.certificates.mode "certManager" -}}
{{- if not .Values.certificates.certManager.issuerRef -}}
{{- /* A self-signed serving certificate would change the caBundle at each renewal, a minute before pods get it. */ -}}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "raygate.metadata" (list . "-selfsigned") }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "raygate.metadata" (list . "-ca") }}
spec:
  isCA: true
  commonName: raygate-ca
  secretName: {{ $name }}-ca
  duration: 87600h0m0s
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: {{ $name }}-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "raygate.metadata" (list . "-ca") }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
{{ end -}}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "raygate.metadata" (list . "") }}
spec:
  secretName: {{ include "raygate.secretName" . }}
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- .Values.certificates.certManager.issuerRef | default (dict "kind" "Issuer" "name" (printf "%s-ca" $name)) | toYaml | nindent 4 }}
{{- end }}
