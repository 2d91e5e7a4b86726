// Added to Formgrader's pages. It shows what they have no place for: no score, our status, and a save that failed.
(function () {
  if (!window.roundToPrecision) return;

  const round = window.roundToPrecision;
  window.roundToPrecision = (number, places) => (number === null ? "–" : round(number, places));

  // A notebook's page has no MathJax. Formgrader waits for it before it selects the box where the last page was left.
  if (window.FormGrader) window.MathJax = { Hub: { Startup: { signal: { Interest: (listener) => listener("End") } } } };

  const LABELS = { final: "success", "not yet marked": "info", "not graded": "warning", missing: "default" };
  if (window.SubmissionUI) {
    const render = SubmissionUI.prototype.render;
    SubmissionUI.prototype.render = function () {
      render.call(this);
      const { status, score, max_score: points } = this.model.attributes;
      if (!status) return;
      const label = $("<span/>").addClass(`label label-${LABELS[status] ?? "danger"}`).text(status);
      this.$status.attr("data-order", status).empty().append(label);
      this.$score.attr("data-order", score ?? -1);
      this.$score.text(score === null ? "–" : `${round(score, 2)} / ${round(points, 2)}`);
    };
  }

  // A save names every value that this page has had for the row. The server refuses it if the row holds another.
  const { parse, sync } = Backbone.Model.prototype;
  const remember = (model, row) => {
    const values = _.pick(row, "manual_score", "extra_credit", "manual_comment");
    model.seen = [...(model.seen ?? []), values];
  };
  Backbone.Model.prototype.parse = function (row, options) {
    remember(this, row);
    return parse.call(this, row, options);
  };
  Backbone.Model.prototype.sync = function (method, model, options) {
    if (method === "update") {
      remember(model, model.attributes);
      options.attrs = { ...model.toJSON(), seen: model.seen };
    }
    return sync.call(this, method, model, options);
  };

  $(document).ajaxError((event, response, request) => {
    if (response.status === 0 || request.type === "POST") return; // the buttons show their own errors
    const reason = response.status === 409 ? response.responseText : `The server answered ${response.status}.`;
    const isSaving = request.type === "PUT";
    $(".modal").modal("hide");
    const modal = createModal("refusal-modal", isSaving ? "Not saved" : "Not loaded", $("<p/>").text(reason));
    if (isSaving) modal.on("hidden.bs.modal", () => location.reload()); // the row already shows what was typed
  });
})();
