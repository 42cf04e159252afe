- rule: entrypoint-missing
  kind: RayJob
  bad: {job.entrypoint: null}
  good: {job.entrypoint: python train.py}
- rule: entrypoint-missing
  kind: RayJob
  both: {job.entrypoint: " "}
  bad: {job.submissionMode: HTTPMode}
  good: {job.submissionMode: InteractiveMode}
- rule: entrypoint-missing
  kind: RayJob
  both: {job.entrypoint: null, job.submitterPodTemplate.spec.containers: [{name: submit}]}
  good: {"job.submitterPodTemplate.spec.containers[0].command": [/submit]}

- rule: entrypoint-syntax
  kind: RayJob
  bad: {job.entrypoint: python train.py;}
  good: {job.entrypoint: python train.py}
- rule: entrypoint-syntax
  kind: RayJob
  both: {job.entrypoint: "python train.py # the full run"}
  good: {job.submissionMode: SidecarMode}
- rule: entrypoint-syntax
  kind: RayJob
  both: {job.submissionMode: HTTPMode}
  bad: {job.entrypoint: python train.py --note it's}
  good: {job.entrypoint: "for i in 1 2; do python train.py; done;"}

- rule: entrypoint-shell-operator
  kind: RayJob
  bad: {job.entrypoint: python prepare.py && python train.py}
  good: {job.entrypoint: bash -c "python prepare.py && python train.py"}
- rule: entrypoint-shell-operator
  kind: RayJob
  bad: {job.entrypoint: "python train.py\n  --epochs 3\n"}
  good: {job.entrypoint: "python train.py \\\n  --epochs 3\n"}
  says: a line break
- rule: entrypoint-shell-operator
  kind: RayJob
  bad: {job.entrypoint: python train.py > log}
  good: {job.entrypoint: python prepare.py '&&' python train.py}

- rule: entrypoint-expansion
  kind: RayJob
  bad: {job.entrypoint: python train.py --data $DATA}
  good: {job.entrypoint: python train.py --data '$DATA'}
- rule: entrypoint-expansion
  kind: RayJob
  both: {job.entrypoint: python train.py --data $(DATA)}
  good: {job.submitterPodTemplate.spec.containers: [{name: submit, env: [{name: DATA, value: /data}]}]}

- rule: entrypoint-requoting
  kind: RayJob
  bad: {job.entrypoint: python -c 'print(1)'}
  good: {job.entrypoint: python -c 'import ray; print(1)'}
- rule: entrypoint-requoting
  kind: RayJob
  bad: {job.entrypoint: "python train.py --where 'a `b` c'"}
  good: {job.entrypoint: "python train.py --config '{\"lr\": 1, \"n\": 2}' --glob '*.csv'"}
- rule: entrypoint-requoting
  kind: RayJob
  bad: {job.entrypoint: '"python train.py"'}

- rule: entrypoint-repeats-working-dir
  kind: RayJob
  both: {job.runtimeEnvYAML: "working_dir: https://example.com/app.zip"}
  bad: {job.entrypoint: python app/train.py}
  good: {job.entrypoint: python train.py}
- rule: entrypoint-repeats-working-dir
  kind: RayJob
  both: {job.runtimeEnvYAML: "working_dir: https://example.com/org/models/archive/refs/heads/main.zip"}
  bad: {job.entrypoint: python ./models-main/train.py}
  good: {job.entrypoint: python models/train.py}

- rule: entrypoint-resources
  kind: RayJob
  bad: {job.entrypointResources: '{"CPU": 1}'}
  good: {job.entrypointNumCpus: 1}
- rule: entrypoint-resources
  kind: RayJob
  bad: {job.entrypointResources: "{ssd: 1}"}
- rule: entrypoint-resources
  kind: RayJob
  both: {"workerRay.resources.limits[nvidia.com/gpu]": 2}
  bad: {job.entrypointNumGpus: 1.5}
  good: {job.entrypointNumGpus: 0.5}

- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {worker.replicas: 2, "workerRay.resources.limits[nvidia.com/gpu]": 1}
  bad: {job.entrypointNumGpus: 2}
  good: {job.entrypointNumGpus: 1}
- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {job.entrypointResources: '{"ssd": 1}'}
  good: {worker.resources: {ssd: "1"}}
- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {job.entrypointNumCpus: 4, worker.rayStartParams.num-cpus: "4", worker.replicas: 0, worker.minReplicas: 0}
  good: {cluster.enableInTreeAutoscaling: true}
  also: [replicas-zero]
- rule: entrypoint-fits-no-node
  kind: RayJob
  both: {job.entrypointNumCpus: 2}
  good: {workerRay.resources: null}
