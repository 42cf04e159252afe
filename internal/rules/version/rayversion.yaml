- rule: version-rayversion-mismatch
  both: {headRay.image: "rayproject/ray:2.46.0", workerRay.image: "rayproject/ray:2.46.0"}
  bad: {cluster.rayVersion: "2.54.0"}
  good: {cluster.rayVersion: "2.46.0"}
  finds:
  - field: spec.rayVersion
    message: rayVersion is "2.54.0" but the head runs Ray 2.46.0, so KubeRay probes an endpoint that this Ray does not serve (KubeRay 1.8; this holds from 1.6 on)
    fix: set rayVersion to "2.46.0", or change the images
- rule: version-rayversion-mismatch
  both: {headRay.image: &rhoai "quay.io/rhoai/ray:2.35.0-py311-cu121-torch24-fa26", workerRay.image: *rhoai}
  bad: {cluster.rayVersion: "3.35.0"}
  good: {cluster.rayVersion: "2.35"}
  finds:
  - field: spec.rayVersion
    message: rayVersion is "3.35.0" but the head runs Ray 2.35.0, so KubeRay probes an endpoint that this Ray does not serve (KubeRay 1.8; this holds from 1.6 on)
    fix: set rayVersion to "2.35.0", or change the images
- rule: version-rayversion-mismatch
  both: {cluster.rayVersion: "2.52.0", cluster.authOptions.mode: token, headRay.image: &old "rayproject/ray:2.51.0", workerRay.image: *old}
  good: {headRay.image: &new "rayproject/ray:2.52.0", workerRay.image: *new}
  finds:
  - field: spec.rayVersion
    message: rayVersion is "2.52.0" but the head runs Ray 2.51.0, so KubeRay allows token auth, which that Ray lacks
    fix: set rayVersion to "2.51.0", or change the images
- rule: version-rayversion-mismatch
  policy: {rules: {version-rayversion-mismatch: error}}
  bad: {cluster.rayVersion: "2.46.0"}
  finds:
  - field: spec.rayVersion
    message: rayVersion is "2.46.0" but the head runs Ray 2.54.0, so KubeRay may pick features for the wrong release
    fix: set rayVersion to "2.54.0", or change the images

- rule: version-rayversion-stale
  bad: {cluster.rayVersion: "2.46.0"}
  good: {cluster.rayVersion: "2.54.0"}
  finds:
  - field: spec.rayVersion
    message: rayVersion is "2.46.0" but the head runs Ray 2.54.0, so KubeRay may pick features for the wrong release
    fix: set rayVersion to "2.54.0", or change the images
- rule: version-rayversion-stale # KubeRay has no threshold between the two.
  both: {headRay.image: &before "rayproject/ray:2.47.0", workerRay.image: *before}
  bad: {cluster.rayVersion: "2.50.0"}
  good: {cluster.rayVersion: "2.47.0"}
  finds:
  - field: spec.rayVersion
    message: rayVersion is "2.50.0" but the head runs Ray 2.47.0, so KubeRay may pick features for the wrong release
    fix: set rayVersion to "2.47.0", or change the images
