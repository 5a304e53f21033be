from harness import eventually

from emulator import turns
from emulator.kubernetes import objects
from emulator.kubernetes.spare import Spare

THINGS = "/apis/example.com/v1/things"
DEFINITION = objects.manifest(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "things.example.com",
    spec={
        "group": "example.com",
        "names": {"kind": "Thing", "plural": "things"},
        "scope": "Cluster",
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object"}},
            }
        ],
    },
)


def define_things(api):
    assert api.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", DEFINITION)
    eventually(lambda: api.get(THINGS))


def test_a_spare_server_keeps_nothing_of_its_last_cluster():
    spare, role = Spare(), "/apis/rbac.authorization.k8s.io/v1/clusterroles/view"
    with turns.turn():
        try:
            server = spare.fresh()
            api = server.client()
            assert api.create(objects.manifest("v1", "Namespace", "left"))
            api.delete(role)
            assert not api.get(role)
            define_things(api)
            assert api.post(THINGS, objects.manifest("example.com/v1", "Thing", "left"))

            assert spare.fresh() is server
            eventually(lambda: api.get(role) and not api.get("/api/v1/namespaces/left"))
            eventually(lambda: not api.get(THINGS))
            define_things(api)
            assert api.items(THINGS) == []
        finally:
            spare.stop()
