from tests.support import audiences as who

NAMES = {
    who.READERS: "export export_corpus release api_export api_export_corpus api_release api_release_fields",
    who.RESEARCHERS: "import preview api_imports",
}
