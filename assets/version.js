// Ties a page to the results it was loaded with, and says so when the server cannot answer it.
(() => {
  const version = document.querySelector('meta[name="polytract-version"]').content;
  const send = window.fetch.bind(window);
  const GONE = 410;

  function announce(message) {
    document.getElementById("server-notice")?.remove();
    const notice = document.createElement("div");
    notice.id = "server-notice";
    notice.role = "alert";
    const reload = document.createElement("button");
    reload.textContent = "Reload";
    reload.onclick = () => location.reload();
    notice.append(message, reload);
    document.body.append(notice);
  }

  window.fetch = async (resource, options) => {
    const request = new Request(resource, options);
    request.headers.set("X-Polytract-Version", version);
    let response;
    try {
      response = await send(request);
    } catch (error) {
      if (error.name !== "AbortError") announce("The server cannot be reached.");
      throw error;
    }
    if (response.status === GONE || response.status >= 500) {
      const ours = response.headers.get("Content-Type")?.startsWith("text/plain");
      announce(ours ? await response.clone().text() : "The server cannot be reached.");
    }
    return response;
  };
})();
