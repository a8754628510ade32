// This is inline, because it has to work when the page's main script has failed to load.
addEventListener(
  "error",
  ({ target }) => {
    if (!(target instanceof HTMLScriptElement && target.type === "module")) return;
    const notice = document.body.appendChild(document.createElement("p"));
    Object.assign(notice, { id: "retrying", className: "notice", role: "alert" });
    if (location.protocol === "file:") {
      notice.textContent =
        "This page needs a web server. In its folder, run: python -m http.server";
      return;
    }
    notice.textContent = "Part of the page did not load. Trying again…";
    // The random part keeps a whole class from coming back at the same moment.
    setTimeout(() => location.reload(), 2000 + 4000 * Math.random());
  },
  { capture: true },
);
