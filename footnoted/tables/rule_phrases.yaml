# Model-written. What a table says of the rows that were found, and of cells that no model read.
no_rows:
  en: "No rows were found for this topic. Name them with --row or --rows."
  zh: "没有找到符合该主题的行。请用 --row 或 --rows 指定。"
each_file:
  en: "No rows were given and no model chose any, so each file is a row. To name others, use --row or --rows."
  zh: "未指定行，也没有模型来选择，因此每个文件各占一行。如需其他行，请用 --row 或 --rows 指定。"
unread_files:
  en: "Files that could not be read have no row ({unread})."
  zh: "无法读取的文件（{unread} 个）没有列入表格。"
from_list:
  en: "No model chose the rows: they are those of a list in “{title}”, in its order."
  zh: "各行未经模型筛选，按原顺序取自《{title}》中的列表。"
cut:
  en: "The list of rows was cut at {count}, and more were found or asked for. To have more, raise --max-rows or name them with --rows."
  zh: "只列入了前 {count} 行，其余的没有列入。如需更多，请调高 --max-rows，或用 --rows 指定。"
too_few:
  en: "The topic asks for {wanted} rows, and only {count} could be found."
  zh: "主题要求 {wanted} 行，只找到 {count} 行。"

quoted:
  en: "Taken from the quote by rules. No model read it."
  zh: "按规则取自引文，未经模型阅读。"
latest:
  en: "The sources give several periods, and this is the latest. Taken from the quote by rules. No model read it."
  zh: "来源给出了多个期间，此处为最近一期。按规则取自引文，未经模型阅读。"
row_unnamed:
  en: "Nothing that was found names this row."
  zh: "找到的内容均未提到这一行。"
unstated:
  en: "Not plainly given in the column's own words."
  zh: "来源未以列名中的词语明确给出。"
other_period:
  en: "The sources give this, but not plainly for the period that was asked for."
  zh: "来源给出了这一项，但未明确属于所问的期间。"
untyped:
  en: "The source has “{value}”, which is not plainly a value of this column's type and unit."
  zh: "来源中是“{value}”，无法确定为符合本列类型和单位的值。"
several_periods:
  en: "The sources give several periods. Name one in the column, as in “{column} {year}”."
  zh: "来源给出了多个期间。请在列名中指明，如“{year}年{column}”。"
disagree:
  en: "The sources give both “{one}” and “{other}”, and no model was used to choose."
  zh: "来源中既有“{one}”也有“{other}”，未使用模型，无法取舍。"
