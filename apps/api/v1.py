"""The API under /api/v1. Each module in `routes` has a `router`, which holds all methods of its paths."""

from importlib import import_module
from pkgutil import iter_modules

from ninja import NinjaAPI, Router, Swagger

from apps.api import routes
from apps.api.errors import answer_refusals
from apps.api.http import Credential
from apps.api.parsing import BoundedParser

api = NinjaAPI(
    title="Memory Console",
    version="1",
    description="Long-term memory that people can see, correct and trust.",
    urls_namespace="api",
    auth=Credential(),
    parser=BoundedParser(),
    # Swagger UI would otherwise send this document's address to a public validator.
    docs=Swagger(settings={"validatorUrl": None}),
)
answer_refusals(api)

for module in iter_modules(routes.__path__):
    router: Router = import_module(f"{routes.__name__}.{module.name}").router
    api.add_router("", router)
