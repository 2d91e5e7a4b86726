// A prebuilt JupyterLab extension that needs no build: a launcher card and a command that open the staff app.
// JupyterLab calls `init` with the packages that it shares, and then `get` for the plugin.
// Browsers keep this file for ever, so when you change it, rename it and tell package.json.
(() => {
  const NAME = "descent-autograder";
  const COMMAND = `${NAME}:open`;
  const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#2459c4"/>
    <path d="M6 12.5l4 4 8-9" fill="none" stroke="white" stroke-width="2.5"/></svg>`;
  let shared;

  async function load(name) {
    const versions = Object.values(shared[name]);
    const factory = await (versions.find((version) => version.loaded) ?? versions[0]).get();
    return factory();
  }

  async function plugins() {
    const { PageConfig } = await load("@jupyterlab/coreutils");
    const address = PageConfig.getOption("autograderUrl"); // only a server with a course sets it
    if (!address) return [];
    const [{ ILauncher }, { ICommandPalette }, { LabIcon }] = await Promise.all(
      ["@jupyterlab/launcher", "@jupyterlab/apputils", "@jupyterlab/ui-components"].map(load),
    );
    const icon = new LabIcon({ name: `${NAME}:icon`, svgstr: ICON });

    function activate(app, launcher, palette) {
      app.commands.addCommand(COMMAND, {
        label: (args) => (args.isPalette ? "Open Autograder" : "Autograder"),
        caption: "Collect, grade, mark and return the course's assignments",
        icon: (args) => (args.isPalette ? undefined : icon),
        execute: () => void window.open(address, "_blank", "noopener"),
      });
      launcher?.add({ command: COMMAND, category: "Other", rank: 0 });
      palette?.addItem({ command: COMMAND, category: "Autograder", args: { isPalette: true } });
    }
    return [{ id: `${NAME}:launcher`, autoStart: true, optional: [ILauncher, ICommandPalette], activate }];
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB[NAME] = {
    init(packages) {
      shared = packages;
    },
    async get() {
      const module = { __esModule: true, default: await plugins() };
      return () => module;
    },
  };
})();
