# The words of a diff. A language that is not here gets English.
en:
  title: "Changes from {old} to {new}"
  separator: " · "
  list_separator: "; "
  nothing: Nothing changed.
  nothing_found: No change was found.
  count_changed: "{count} changed"
  count_new: "{count} new"
  count_unsupported: "{count} no longer supported"
  count_passages: "new passages: {count}"
  count_new_rows: "new rows: {count}"
  count_dropped_rows: "dropped rows: {count}"
  count_new_columns: "new columns: {count}"
  count_dropped_columns: "dropped columns: {count}"
  count_sources_changed: "edited sources: {count}"
  count_sources_vanished: "vanished sources: {count}"
  count_sources_retracted: "retracted sources: {count}"
  count_unchanged: "{count} unchanged"
  count_not_compared: "{count} not compared"
  without_model: Where the sources' words differ and no model judged them, only figures, names and plain negations were compared. Other changes of meaning may be missed.
  budget: The budget ran out before the model had judged every claim.
  changed: Changed
  new: New
  unsupported: No longer supported
  passages: New passages
  shape: Rows and columns
  new_rows: New rows
  dropped_rows: Dropped rows
  new_columns: New columns
  dropped_columns: Dropped columns
  sources: Changes to sources
  asides: Not counted as changes
  left_out: Left out this time, though the sources still state it
  already_stated: Given for the first time, though the earlier sources stated it already
  not_compared: Not compared
  unseen: Sources that the later run did not read
  more: "and {count} more, which the JSON lists"
  before: Before
  now: Now
  item: "{label}: {text}"
  remark: "{text} ({remark})"
  page: "p. {page}"
  old_source_only: The earlier value is from a source. The earlier run did not report it.
  new_source_only: The new value is from a source. The later run did not report it.
  not_stated: The later run's sources no longer state it.
  source_gone: Its source is gone.
  source_retracted: Its source has been retracted.
  source_unseen: the later run did not read its source
  not_researched: one of the runs did not finish researching it
  quoted_part: The text changed, in a part that was quoted.
  other_part: The text changed, but not in a part that was quoted.
  retracted: It has been retracted.
  not_found: "It is gone: its address gave {detail}."
  deleted: "It is gone: the later run's folder does not have the file."
  unreadable: "The later run could not read it: {detail}."
  not_seen: The later run did not come across it. It may still be there.
zh:
  title: "从 {old} 到 {new} 的变化"
  separator: " · "
  list_separator: "；"
  nothing: 没有变化。
  nothing_found: 未发现变化。
  count_changed: "{count} 项有变"
  count_new: "{count} 项新增"
  count_unsupported: "{count} 项不再有依据"
  count_passages: "{count} 个新段落"
  count_new_rows: "新增 {count} 行"
  count_dropped_rows: "减少 {count} 行"
  count_new_columns: "新增 {count} 列"
  count_dropped_columns: "减少 {count} 列"
  count_sources_changed: "{count} 个来源有改动"
  count_sources_vanished: "{count} 个来源已消失"
  count_sources_retracted: "{count} 个来源已撤稿"
  count_unchanged: "{count} 项未变"
  count_not_compared: "{count} 项未比较"
  without_model: 来源措辞有出入之处未经模型判断，只比较了数字、名称和明显的否定，其他含义上的变化可能遗漏。
  budget: 预算已用尽，模型未能判断全部论断。
  changed: 有变
  new: 新增
  unsupported: 不再有依据
  passages: 新段落
  shape: 行与列
  new_rows: 新增的行
  dropped_rows: 减少的行
  new_columns: 新增的列
  dropped_columns: 减少的列
  sources: 来源的变化
  asides: 不计为变化的差异
  left_out: 本次未写入，但来源中仍有
  already_stated: 本次首次写入，但上次的来源中已有
  not_compared: 未比较
  unseen: 后一次研究未读到的来源
  more: "另有 {count} 项，见 JSON"
  before: 此前
  now: 现在
  item: "{label}：{text}"
  remark: "{text}（{remark}）"
  page: "第 {page} 页"
  old_source_only: 旧值取自来源，前一次研究并未写入。
  new_source_only: 新值取自来源，后一次研究并未写入。
  not_stated: 后一次研究的来源中已无此说法。
  source_gone: 其来源已消失。
  source_retracted: 其来源已撤稿。
  source_unseen: 后一次研究未读到其来源
  not_researched: 有一次研究未查完此项
  quoted_part: 文本有改动，涉及被引用的部分。
  other_part: 文本有改动，但不涉及被引用的部分。
  retracted: 已撤稿。
  not_found: "已消失：其网址返回 {detail}。"
  deleted: 已消失：后一次研究的文件夹中没有此文件。
  unreadable: "后一次研究未能读取：{detail}。"
  not_seen: 后一次研究没有遇到此来源，它可能仍然存在。
