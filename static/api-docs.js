// Swagger UI's dark theme follows a class, not the system's setting.
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", prefersDark.matches);
prefersDark.addEventListener("change", followScheme);
followScheme();

// It leaves a parameter's drop-down without a name for screen readers.
new MutationObserver(() => {
  for (const select of document.querySelectorAll("[data-param-name] select:not([aria-label])")) {
    select.setAttribute("aria-label", select.closest("[data-param-name]").dataset.paramName);
  }
}).observe(document.documentElement, { childList: true, subtree: true });
