- rule: entrypoint-missing
  kind: RayJob
  bad: {job.entrypoint: null}
  good: {job.entrypoint: python train.py}
  finds:
  - field: spec.entrypoint
    message: the job has no entrypoint, so submission fails once the cluster is up
    fix: set the command to run, or use InteractiveMode
- rule: entrypoint-missing
  kind: RayJob
  both: {job.entrypoint: " "}
  bad: {job.submissionMode: HTTPMode}
  good: {job.submissionMode: InteractiveMode}
  finds:
  - field: spec.entrypoint
    message: the job has no entrypoint, so submission fails once the cluster is up
    fix: set the command to run, or use InteractiveMode
- rule: entrypoint-missing
  kind: RayJob
  both: {job.entrypoint: null, job.submitterPodTemplate.spec.containers: [{name: submit}]}
  good: {"job.submitterPodTemplate.spec.containers[0].command": [/submit]}
  finds:
  - field: spec.entrypoint
    message: the job has no entrypoint, so submission fails once the cluster is up
    fix: set the command to run, or use InteractiveMode

- rule: entrypoint-syntax
  kind: RayJob
  bad: {job.entrypoint: python train.py;}
  good: {job.entrypoint: python train.py}
  finds:
  - field: spec.entrypoint
    message: the entrypoint's ending breaks the submitter's script, which goes on after it on the same line (KubeRay 1.8; this holds from 1.3 on)
    fix: end it without ';', '&', a comment or a here-document
- rule: entrypoint-syntax
  kind: RayJob
  both: {job.entrypoint: "python train.py # the full run"}
  good: {job.submissionMode: SidecarMode}
  finds:
  - field: spec.entrypoint
    message: the entrypoint's ending breaks the submitter's script, which goes on after it on the same line (KubeRay 1.8; this holds from 1.3 on)
    fix: end it without ';', '&', a comment or a here-document
- rule: entrypoint-syntax
  kind: RayJob
  both: {job.submissionMode: HTTPMode}
  bad: {job.entrypoint: python train.py --note it's}
  good: {job.entrypoint: "for i in 1 2; do python train.py; done;"}
  finds:
  - field: spec.entrypoint
    message: 'bash cannot parse the entrypoint: reached EOF without closing quote `''`'
    fix: close every quote, and quote ( and )

- rule: entrypoint-shell-operator
  kind: RayJob
  bad: {job.entrypoint: python prepare.py && python train.py}
  good: {job.entrypoint: bash -c "python prepare.py && python train.py"}
  finds:
  - field: spec.entrypoint
    message: '"&&" ends the submitted command, so what follows acts in the submitter pod, not on the cluster (KubeRay 1.8; this holds from 1.3 on)'
    fix: wrap the entrypoint in bash -c "…"
- rule: entrypoint-shell-operator
  kind: RayJob
  bad: {job.entrypoint: "python train.py\n  --epochs 3\n"}
  good: {job.entrypoint: "python train.py \\\n  --epochs 3\n"}
  finds:
  - field: spec.entrypoint
    message: a line break ends the submitted command, so what follows acts in the submitter pod, not on the cluster (KubeRay 1.8; this holds from 1.3 on)
    fix: end each line that goes on with a backslash, and put nothing after it
- rule: entrypoint-shell-operator
  kind: RayJob
  bad: {job.entrypoint: python train.py > log}
  good: {job.entrypoint: python prepare.py '&&' python train.py}
  finds:
  - field: spec.entrypoint
    message: '">" ends the submitted command, so what follows acts in the submitter pod, not on the cluster (KubeRay 1.8; this holds from 1.3 on)'
    fix: wrap the entrypoint in bash -c "…"

- rule: entrypoint-expansion
  kind: RayJob
  bad: {job.entrypoint: python train.py --data $DATA}
  good: {job.entrypoint: python train.py --data '$DATA'}
  finds:
  - field: spec.entrypoint
    message: the submitter's shell expands "$DATA", without the cluster's environment (KubeRay 1.8; this holds from 1.3 on)
    fix: put it in single quotes, or use HTTPMode
- rule: entrypoint-expansion
  kind: RayJob
  both: {job.entrypoint: python train.py --data $(DATA)}
  good: {job.submitterPodTemplate.spec.containers: [{name: submit, env: [{name: DATA, value: /data}]}]}
  finds:
  - field: spec.entrypoint
    message: the submitter's shell expands "$DATA", without the cluster's environment (KubeRay 1.8; this holds from 1.3 on)
    fix: put it in single quotes, or use HTTPMode
- rule: entrypoint-expansion
  kind: RayJob
  bad: {job.entrypoint: 'bash -c "python train.py --data ''$DATA''"'}
  good: {job.entrypoint: 'bash -c "python train.py --data ''\$DATA''"'}
  finds:
  - field: spec.entrypoint
    message: the submitter's shell expands "$DATA", without the cluster's environment (KubeRay 1.8; this holds from 1.3 on)
    fix: put a backslash before the $, or use HTTPMode
- rule: entrypoint-expansion
  kind: RayJob
  both: {job.entrypoint: 'bash -c "for seed in 1 2; do python train.py --seed $seed; done"'}
  good: {job.submissionMode: HTTPMode}
  finds:
  - field: spec.entrypoint
    message: the submitter's shell expands "$seed", without the cluster's environment (KubeRay 1.8; this holds from 1.3 on)
    fix: move the script that sets it into a file, or use HTTPMode

- rule: entrypoint-requoting
  kind: RayJob
  bad: {job.entrypoint: python -c 'print(1)'}
  good: {job.entrypoint: python -c 'import ray; print(1)'}
  finds:
  - field: spec.entrypoint
    message: the Ray CLI passes "print(1)" on with double quotes or none, so the cluster's shell changes it
    fix: escape its special characters with a backslash inside the quotes, or use HTTPMode
- rule: entrypoint-requoting
  kind: RayJob
  bad: {job.entrypoint: "python train.py --where 'a `b` c'"}
  good: {job.entrypoint: "python train.py --config '{\"lr\": 1, \"n\": 2}' --glob '*.csv'"}
  finds:
  - field: spec.entrypoint
    message: the Ray CLI passes "a `b` c" on with double quotes or none, so the cluster's shell changes it
    fix: escape its special characters with a backslash inside the quotes, or use HTTPMode
- rule: entrypoint-requoting
  kind: RayJob
  bad: {job.entrypoint: '"python train.py"'}
  finds:
  - field: spec.entrypoint
    message: the whole entrypoint is in quotes, so the cluster looks for a program named "python train.py"
    fix: remove the outer quotes

- rule: entrypoint-repeats-working-dir
  kind: RayJob
  both: {job.runtimeEnvYAML: "working_dir: https://example.com/app.zip"}
  bad: {job.entrypoint: python app/train.py}
  good: {job.entrypoint: python train.py}
  finds:
  - field: spec.entrypoint
    message: the entrypoint already runs inside "app", so "app/train.py" is probably not found
    fix: write "train.py"
- rule: entrypoint-repeats-working-dir
  kind: RayJob
  both: {job.runtimeEnvYAML: "working_dir: https://example.com/org/models/archive/refs/heads/main.zip"}
  bad: {job.entrypoint: python ./models-main/train.py}
  good: {job.entrypoint: python models/train.py}
  finds:
  - field: spec.entrypoint
    message: the entrypoint already runs inside "models-main", so "./models-main/train.py" is probably not found
    fix: write "train.py"
