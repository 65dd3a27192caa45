const domNode = document.querySelector("#reference");

window.SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  validatorUrl: null, // the default is a service on another host
  defaultModelsExpandDepth: -1,
  deepLinking: true,
});
