"""Asks the installed Ray whether it accepts something, without starting it.

`oracle.py fields` and `oracle.py llm-fields` print the names of Ray's settings. Without an argument, each line of
standard input is a question in JSON, and each line of output is a JSON string: Ray's refusal, or empty.
`oracle.py placements` reads the same questions on Serve LLM, and prints the placement group of each first model.

Ray's own command line, schemas and checks do the judging. What is written here stands in for the parts between
them that need a running cluster.
"""

import contextlib
import io
import json
import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import llm_oracle
import ray
from ray._private import services, utils
from ray._private.accelerators import NvidiaGPUAcceleratorManager
from ray.autoscaler._private.kuberay import autoscaling_config
from ray.dashboard.modules.job import cli as job_cli
from ray.dashboard.modules.job.common import JobSubmitRequest
from ray.dashboard.modules.job.job_manager import JobManager
from ray.dashboard.modules.job.sdk import JobSubmissionClient
from ray.runtime_env import RuntimeEnv, RuntimeEnvConfig
from ray.scripts import scripts
from ray.serve import config as serve_config
from ray.serve import schema
from ray.serve._private.application_state import override_deployment_info
from ray.serve._private.config import DeploymentConfig, ReplicaConfig
from ray.serve._private.deployment_info import DeploymentInfo

Json = dict[str, Any]

LOOPBACK = "127.0.0.1"
MEMORY = 8 << 30
DETECTION = "ray._private.resource_and_label_spec.ResourceAndLabelSpec._get_current_node_accelerator"
RECENT = tuple(map(int, ray.__version__.split(".")[:2])) >= (2, 52)


class Accepted(BaseException):
    """Leaves Ray's code at the point where it would start a process or wait for one."""


class NetworkUse(BaseException):
    """Ends the oracle, so that it cannot be mistaken for a refusal."""


def forbid_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.bind", "socket.getaddrinfo", "socket.gethostbyname"):
        raise NetworkUse(event, arguments)


@contextlib.contextmanager
def container() -> Iterator[None]:
    """Shows Ray a container with 4 CPUs and 8 GiB, and keeps it from looking at this machine or its network."""
    answers: dict[str, object] = {
        "ray._private.services.get_node_ip_address": LOOPBACK,
        "ray._private.services.resolve_ip_for_localhost": LOOPBACK,
        "ray._private.services.canonicalize_bootstrap_address": LOOPBACK + ":6379",
        "ray._private.services.find_bootstrap_address": None,
        "ray._private.utils.get_num_cpus": 4,
        "ray._private.utils.estimate_available_memory": MEMORY,
        "ray._private.utils.get_shared_memory_bytes": MEMORY,
    }
    if RECENT:
        answers |= {"ray._common.utils.get_system_memory": MEMORY, DETECTION: (None, 0)}
    else:
        answers |= {
            "ray._private.utils.get_system_memory": MEMORY,
            "ray._private.accelerators.NvidiaGPUAcceleratorManager.get_current_node_num_accelerators": 0,
            "ray._private.accelerators.NvidiaGPUAcceleratorManager.get_current_node_accelerator_type": None,
        }
    with contextlib.ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(mock.patch(name, return_value=answer))
        stack.enter_context(mock.patch("ray._private.node.Node", start_node))
        stack.enter_context(mock.patch.object(scripts.usage_lib, "show_usage_stats_prompt"))
        stack.enter_context(mock.patch.object(job_cli, "_get_sdk_client", lambda *_, **__: Client()))
        yield


def start_node(params: Any, head: bool, **_: object) -> None:
    if params._system_config and not head:
        raise ValueError("Node takes a system config only on the head")
    params.update_pre_selected_port()
    amounts = {name: getattr(params, name) for name in ("num_cpus", "num_gpus", "memory", "object_store_memory", "resources")}
    if RECENT:
        spec_class = ray._private.resource_and_label_spec.ResourceAndLabelSpec
    else:
        spec_class = ray._private.resource_spec.ResourceSpec
    # Only a node's search for accelerators is narrowed. The checks of an actor's options need them all.
    with mock.patch("ray._private.accelerators.get_all_accelerator_resource_names", return_value=["GPU"]):
        spec = spec_class(**amounts).resolve(is_head=head, node_ip_address=LOOPBACK)
    spec.to_resource_dict()
    # Whether a folder exists in the image cannot be told from a manifest.
    plasma = {"plasma_directory": "/" if params.plasma_directory else None} | ({"temp_dir": "/"} if RECENT else {})
    services.determine_plasma_store_config(spec.object_store_memory, **plasma)
    raise Accepted


class Client(JobSubmissionClient):  # type: ignore[misc]
    """The job CLI's client, with its request led straight to the server's checks."""

    def __init__(self) -> None:
        self._default_metadata: dict[str, str] = {}

    def _check_connection_and_version(self, *_: object, **__: object) -> None:
        pass

    def _upload_package_if_needed(self, *_: object, **__: object) -> None:
        pass

    def _do_request(self, *_: object, json_data: Json) -> None:
        post_job(json_data)
        raise Accepted


class Actor:
    pass


def check_actor(**options: Any) -> None:
    ray.remote(Actor).options(**options)
    (ray._common.utils if RECENT else utils).resources_from_ray_options(options)
    if options.get("runtime_env"):
        utils.get_runtime_env_info(RuntimeEnv(**options["runtime_env"]))


def run_cli(arguments: list[str]) -> None:
    command, rest = (scripts.start, arguments[1:]) if arguments[0] == "start" else (job_cli.submit, arguments[2:])
    with command.make_context("ray", rest) as context:
        command.invoke(context)
    raise AssertionError("the command returned")


def start_with_gpus(pod: Json) -> None:
    """Starts a head that has NVIDIA's GPUs, with some variables set."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, pod["env"]))
        if RECENT:
            stack.enter_context(mock.patch(DETECTION, return_value=(NvidiaGPUAcceleratorManager, pod["gpus"])))
        run_cli(["start", "--head", f"--num-gpus={pod['gpus']}"])


def post_job(body: Json) -> None:
    job = JobSubmitRequest(**body)
    check_actor(
        num_cpus=job.entrypoint_num_cpus or 0,
        num_gpus=job.entrypoint_num_gpus or 0,
        resources=job.entrypoint_resources,
        runtime_env=JobManager._get_supervisor_runtime_env(SimpleNamespace(), job.runtime_env, "job"),
    )


def put_serve(body: Json) -> None:
    config = schema.ServeDeploySchema.parse_obj(body)
    serve_config.HTTPOptions(**config.http_options.dict())
    serve_config.gRPCOptions(**config.grpc_options.dict())
    for app in config.applications:
        check_actor(runtime_env=app.runtime_env)
        # The code is taken to have each deployment that the config names, with default options.
        in_code = {
            deployment.name: DeploymentInfo(DeploymentConfig(), ReplicaConfig.create(Actor), 0, "job", route_prefix="/")
            for deployment in app.deployments
        }
        if app.import_path.startswith("ray.serve.llm"):
            in_code = {
                deployment.name: DeploymentInfo(deployment._deployment_config, deployment._replica_config, 0, "job", route_prefix="/")
                for deployment in llm_oracle.build(app.import_path, app.args)
            }
        for info in override_deployment_info(in_code, app).values():
            check_actor(**info.replica_config.ray_actor_options)


def placement(body: Json) -> Json:
    app = body["applications"][0]
    with contextlib.redirect_stdout(io.StringIO()):
        deployments = llm_oracle.build(app["import_path"], app["args"])
    replica = next(d._replica_config for d in deployments if "llm_config" in d.init_kwargs)
    return {"bundles": replica.placement_group_bundles, "strategy": replica.placement_group_strategy}


ASK: dict[str, Callable[[Any], object]] = {
    "cli": run_cli,
    "gpus": start_with_gpus,
    "job": post_job,
    "serve": put_serve,
    "autoscaler": autoscaling_config._derive_autoscaling_config_from_ray_cr,
}


def refusal(question: Json) -> str:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            ASK[question["ask"]](question["about"])
        except Accepted:
            pass
        except (Exception, SystemExit) as error:
            # A gap in a stand-in is a fault of this file. As a refusal it would hide a false denial.
            if isinstance(error, AttributeError) and isinstance(error.obj, (SimpleNamespace, Client)):
                raise
            return f"{type(error).__name__}: {error}"
    return ""


def fields() -> dict[str, list[str]]:
    models = {
        "serve": schema.ServeDeploySchema,
        "http_options": schema.HTTPOptionsSchema,
        "grpc_options": schema.gRPCOptionsSchema,
        "logging_config": schema.LoggingConfig,
        "application": schema.ServeApplicationSchema,
        "deployment": schema.DeploymentSchema,
        "ray_actor_options": schema.RayActorOptionsSchema,
        "autoscaling_config": serve_config.AutoscalingConfig,
    }
    return {name: sorted(model.__fields__) for name, model in models.items()} | {
        "start": sorted(name[2:] for option in scripts.start.params for name in option.opts if name.startswith("--")),
        "runtime_env": sorted(name for name in RuntimeEnv.known_fields if not name.startswith("_")),
        "config": sorted(RuntimeEnvConfig.known_fields),
    }


def main() -> None:
    sys.addaudithook(forbid_network)
    logging.disable()
    warnings.simplefilter("ignore")
    if sys.argv[1:] == ["fields"]:
        print(json.dumps(fields()))
        return
    if sys.argv[1:] == ["llm-fields"]:
        print(json.dumps(llm_oracle.fields()))
        return
    if sys.argv[1:] == ["placements"]:
        print(json.dumps([placement(json.loads(line)["about"]) for line in sys.stdin]))
        return
    with container():
        for line in sys.stdin:
            print(json.dumps(refusal(json.loads(line))))


if __name__ == "__main__":
    main()
