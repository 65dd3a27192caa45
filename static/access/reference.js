const domNode = document.querySelector("#reference");

// Swagger fills each field of an upload with a made-up value, such as "string", which would then be sent.
function withoutMadeUpValues(schema) {
  for (const operation of Object.values(schema.paths).flatMap(Object.values)) {
    const body = operation.requestBody?.content["multipart/form-data"]?.schema;
    const fields = body && schema.components.schemas[body.$ref.split("/").pop()].properties;
    for (const field of Object.values(fields ?? {})) field.example ??= field.default ?? (field.type === "array" ? [] : "");
  }
  return schema;
}

// Swagger reads a text reply as a string, which drops a CSV file's byte-order mark. It keeps other types' bytes.
const plainFetch = window.fetch;
window.fetch = async (...request) => {
  const reply = await plainFetch(...request);
  if (!reply.headers.get("Content-Disposition")?.startsWith("attachment")) return reply;
  const headers = new Headers(reply.headers);
  headers.set("Content-Type", "application/octet-stream");
  return new Response(reply.body, { status: reply.status, statusText: reply.statusText, headers });
};

window.SwaggerUIBundle({
  domNode,
  spec: withoutMadeUpValues(await (await fetch(domNode.dataset.schema)).json()),
  validatorUrl: null, // the default is a service on another host
  defaultModelsExpandDepth: -1,
  docExpansion: "none", // a list of subjects, since there are too many calls to take in at once
  deepLinking: true,
});
