// Fills the templates with a document.
#pragma once

#include <string>

#include "analysis/report/render/document.h"
#include "analysis/report/report.h"

namespace wiretwin::reporting {

Report render_html(const Document& document);
/// The figures' names start with `stem`.
Report render_markdown(const Document& document, const std::string& stem);

}  // namespace wiretwin::reporting
