# Model-written. Every language has the same keys and placeholders.
en:
  sources: Sources
  additional: Also relevant, not cited
  one_source: 1 source
  source_count: "{count} sources"
  claim_count: "{supported} of {total} claims supported"
  hint_checked: Select any claim to see what it rests on.
  hint_unchecked: Select a number to see the passage behind it.
  evidence: Evidence
  close: Close
  previous: Previous claim
  next: Next claim
  supported: supported
  disputed: sources disagree
  not_checked: not checked
  confidence: "confidence {percent}%"
  judge_rules: checked by rules
  judge_nli: checked by an entailment model
  judge_llm: checked by a language model
  supports: Supports it
  contradicts: Contradicts it
  closest: Closest wording
  passage: Passage
  no_quote: No passage was found that backs this claim.
  source_number: "Source {number}"
  show_passages: Passages
  page: "page {page}"
  ocr: read from a scan by OCR
  status: "status: {status}"
  version: "version {version}"
  undated: undated
  local_file: local file
  uploaded_file: uploaded file
  et_al: et al.
  credibility_high: "high credibility ({score:.2f})"
  credibility_medium: "medium credibility ({score:.2f})"
  credibility_low: "low credibility ({score:.2f})"
  excerpt_only: search excerpt only
  is_retracted: Retracted
  table: Table
  contents: Contents
  question: The question
  show_kinds: Show the kinds of sentence
  kind_calculation: calculation
  kind_absence: statement of absence
  kind_judgement: the writer’s judgement
  kind_background: background
  stands_calculation: calculation, recomputed
  stands_absence: searched for, and not found
  stands_judgement: the writer’s judgement
  stands_background: background
  about_judgement: This is the writer’s own view, not a statement by a source.
  about_background: This is a definition or an example. It is not from the sources.
  sought: "Sought: “{words}”. Sources searched: {count}."
  sought_warning: "Sources searched for a warning against it: {count}."
  origin_source: from source
  origin_question: from the question
  origin_report: from another calculation
  origin_step: "from another calculation, {equation}"
  origin_constant: a constant
  origin_assumption: the writer’s assumption
  figure: Gives a figure
  premise: Premise
  warns: Warns against it
  answers: Answers it
  replaced: Replaced by a newer source
  current: In force
  notes: Notes
  note: "N{number}"
  made_with: "Researched with footnoted. Run {id}."
  run_queued: "The run {id} has not started, so there is no report yet."
  run_running: "The run {id} is still at work, so there is no report yet."
  run_paused: "The run {id} is paused, so there is no report yet."
  run_completed: "The run {id} has ended, but this copy of its result holds no report."
  run_failed: "The run {id} failed, so there is no report."
  run_cancelled: "The run {id} was cancelled, so there is no report."
  run_timeout: "The run {id} timed out, so there is no report."
  audit_claims: "Claims: {supported} supported, {unconfirmed} unconfirmed, {contradicted} contradicted. "
  audit_own: "Sentences of judgement and background: {count}, of which {failed} failed. "
  audit_links: "Links: {read} read, {dead} dead or unreadable."
  audit_dead: "Dead or unreadable links"
  audit_retracted: "Retracted papers"
  audit_contradicted: "Contradicted"
  audit_unconfirmed: "Unconfirmed"
  audit_supported: "Supported"
  audit_commentary: "Judgement and background"
  audit_item: "{role}: {text}"
  audit_working: "Working"
  audit_for: "For"
  audit_against: "Against"
  audit_replaced: "Replaced"
  audit_premise: "Premise"
  audit_warning: "Warning"
  audit_closest: "Closest"
  audit_found: "Found"
  audit_no_source: "No source was found to say this."
  audit_cites: "It cites {link}"
  audit_cites_dead: "It cites {link}, which could not be read: {reason}"
  audit_cites_nothing: "It has a citation that leads to no address."
  audit_elsewhere: "It was found in another source, not in one that it links."
  audit_no_link: "It has no link of its own."
  audit_no_read_link: "It has no link of its own that could be read."
zh:
  sources: 来源
  additional: 其他相关来源（正文未引用）
  one_source: 1 个来源
  source_count: "{count} 个来源"
  claim_count: "{total} 条论断中 {supported} 条得到支持"
  hint_checked: 点击任一论断，即可查看其依据。
  hint_unchecked: 点击编号，即可查看其依据的原文。
  evidence: 证据
  close: 关闭
  previous: 上一条论断
  next: 下一条论断
  supported: 有来源支持
  disputed: 来源有分歧
  not_checked: 未经核查
  confidence: "置信度 {percent}%"
  judge_rules: 由规则核查
  judge_nli: 由蕴含模型核查
  judge_llm: 由语言模型核查
  supports: 支持
  contradicts: 相矛盾
  closest: 最相近的原文
  passage: 原文
  no_quote: 未找到能支持这条论断的原文。
  source_number: "来源 {number}"
  show_passages: 查看原文
  page: "第 {page} 页"
  ocr: 由扫描件识别（OCR）
  status: "状态：{status}"
  version: "版本 {version}"
  undated: 日期不详
  local_file: 本地文件
  uploaded_file: 上传的文件
  et_al: 等
  credibility_high: "可信度高（{score:.2f}）"
  credibility_medium: "可信度中（{score:.2f}）"
  credibility_low: "可信度低（{score:.2f}）"
  excerpt_only: 仅有搜索摘要
  is_retracted: 已撤稿
  table: 表格
  contents: 目录
  question: 提问原文
  show_kinds: 标出句子类型
  kind_calculation: 计算
  kind_absence: “未找到”的说法
  kind_judgement: 作者的判断
  kind_background: 背景说明
  stands_calculation: 计算，已重算核对
  stands_absence: 已检索，未找到
  stands_judgement: 作者的判断
  stands_background: 背景说明
  about_judgement: 这是作者自己的看法，并非来源的说法。
  about_background: 这是定义或举例，并非出自来源。
  sought: "已在 {count} 个来源中检索：“{words}”。"
  sought_warning: "已在 {count} 个来源中检索有无相反的警告。"
  origin_source: 出自来源
  origin_question: 出自提问
  origin_report: 出自另一项计算
  origin_step: "出自另一项计算：{equation}"
  origin_constant: 常数
  origin_assumption: 作者的假设
  figure: 数字的出处
  premise: 前提
  warns: 相反的警告
  answers: 已有答案
  replaced: 已被新来源取代
  current: 现行
  notes: 注释
  note: "注{number}"
  made_with: "由 footnoted 调研生成，任务 {id}。"
  run_queued: "任务 {id} 尚未开始，还没有报告。"
  run_running: "任务 {id} 仍在进行，还没有报告。"
  run_paused: "任务 {id} 已暂停，还没有报告。"
  run_completed: "任务 {id} 已结束，但这份结果中不含报告。"
  run_failed: "任务 {id} 失败，没有报告。"
  run_cancelled: "任务 {id} 已取消，没有报告。"
  run_timeout: "任务 {id} 已超时，没有报告。"
  audit_claims: "论断：{supported} 条得到支持，{unconfirmed} 条未经证实，{contradicted} 条与来源矛盾。"
  audit_own: "判断与背景说明：{count} 句，其中 {failed} 句未通过核查。"
  audit_links: "链接：已读 {read} 个，失效或无法读取 {dead} 个。"
  audit_dead: "失效或无法读取的链接"
  audit_retracted: "已撤稿的论文"
  audit_contradicted: "与来源矛盾"
  audit_unconfirmed: "未经证实"
  audit_supported: "有来源支持"
  audit_commentary: "判断与背景说明"
  audit_item: "{role}：{text}"
  audit_working: "算式"
  audit_for: "支持"
  audit_against: "反对"
  audit_replaced: "已被取代"
  audit_premise: "前提"
  audit_warning: "警告"
  audit_closest: "最相近"
  audit_found: "已找到"
  audit_no_source: "未找到这样说的来源。"
  audit_cites: "它引用了 {link}"
  audit_cites_dead: "它引用的 {link} 无法读取：{reason}"
  audit_cites_nothing: "它有一处引注没有对应的网址。"
  audit_elsewhere: "依据见于另一来源，而非它所链接的来源。"
  audit_no_link: "它没有自己的链接。"
  audit_no_read_link: "它没有可读取的链接。"
