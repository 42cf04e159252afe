"""Builds Serve LLM applications with Ray's own builders, for oracle.py.

vLLM, PyTorch and the S3 client are not installed. Empty classes stand in for what Ray imports from them, so the oracle knows
what Ray makes of an argument of vLLM's, and nothing of what vLLM does.
"""

import dataclasses
import functools
import importlib.abc
import importlib.machinery
import inspect
import sys
import types
from typing import Any
from unittest import mock

import pydantic
import ray
from ray.serve._private.api import call_user_app_builder_with_args_if_necessary
from ray.serve._private.build_app import build_app

# Ray's collectives need PyTorch.
ABSENT = ("vllm", "boto3", "botocore", "ray.experimental.collective", "ray.util.collective")
ENGINE_ARGUMENTS = """model served_model_name tensor_parallel_size pipeline_parallel_size data_parallel_size max_model_len
    distributed_executor_backend disable_log_stats kv_transfer_config""".split()


class MissingStandIn(BaseException):
    """Ends the oracle, so that it cannot be mistaken for a refusal."""


class StandIn(types.ModuleType):
    __path__: list[str] = []

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("AsyncEngineArgs", "FrontendArgs"):
            return dataclasses.make_dataclass(name, ENGINE_ARGUMENTS if name == "AsyncEngineArgs" else [])
        return pydantic.create_model(name)


class StandIns(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if name.startswith(ABSENT) else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> StandIn:
        return StandIn(spec.name)

    def exec_module(self, _: types.ModuleType) -> None:
        pass


@functools.cache
def serve_llm() -> Any:
    sys.meta_path.insert(0, StandIns())
    return importlib.import_module("ray.serve.llm")


def build(import_path: str, args: dict[str, Any]) -> list[Any]:
    """Returns the application's deployments, after the checks that a replica makes before it starts vLLM."""
    builder = getattr(serve_llm(), import_path.removeprefix("ray.serve.llm")[1:])
    with (
        mock.patch.object(ray, "get_runtime_context", lambda: types.SimpleNamespace(runtime_env={})),
        # Pickling the classes checks nothing of the config, and takes most of the time.
        mock.patch("ray.serve._private.config.pickle_dumps", return_value=b""),
        mock.patch("ray.serve.ingress", lambda _: lambda ingress: ingress),
    ):
        try:
            app = call_user_app_builder_with_args_if_necessary(builder, args)
        except ModuleNotFoundError as error:
            raise MissingStandIn from error
        deployments = build_app(app, name="app", make_deployment_handle=lambda *_: None).deployments
    for deployment in deployments:
        if config := deployment.init_kwargs.get("llm_config"):
            config.get_engine_config().get_initialization_kwargs()
    return deployments


def fields() -> dict[str, list[str]]:
    llm = serve_llm()
    accelerators = vars(importlib.import_module("ray.util.accelerators.accelerators"))
    models = {"llm_args": llm.LLMServingArgs, "llm_config": llm.LLMConfig, "model_loading_config": llm.ModelLoadingConfig}
    models |= {"model_source": llm.CloudMirrorConfig, "lora_config": llm.LoraConfig}
    return {name: sorted(model.model_fields) for name, model in models.items()} | {
        "decorator": [name for name in inspect.signature(ray.serve.deployment).parameters if not name.startswith("_")],
        "accelerator_types": [value for name, value in accelerators.items() if not name.startswith("_")],
    }
