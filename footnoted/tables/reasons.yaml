"true":
  en: "yes"
  zh: 是
"false":
  en: "no"
  zh: 否
not_found:
  en: What was read does not give it.
  zh: 所读的资料中没有这一项。
nothing_read:
  en: No source was found that bears on it.
  zh: 没有找到与之相关的来源。
not_applicable:
  en: It does not apply to this row.
  zh: 这一项不适用于该行。
budget:
  en: The budget ran out before it was filled in.
  zh: 填写之前预算已经用完。
finished_early:
  en: The run was told to finish before it was filled in.
  zh: 填写之前，运行被要求提前结束。
failed:
  en: "{failure}"
  zh: 该行未能完成：{failure}
unreadable:
  en: "The row's document could not be read: {reason}"
  zh: 无法读取该行的文档：{reason}
search_failed:
  en: "The searches for it failed: {problem}"
  zh: 相关的搜索失败了：{problem}
left_out:
  en: The model left it out of its reply.
  zh: 模型的答复漏掉了这一项。
no_quote:
  en: The model's answer had no quote that the passages have.
  zh: 模型的答案没有附上原文中确有的引文。
not_in_quote:
  en: The model's answer does not follow from the figures that it quoted.
  zh: 从模型所引的数字得不出它的答案。
not_calculated:
  en: The model's answer is not the result of {expression}, worked out from quoted figures.
  zh: 模型的答案不是用所引数字计算 {expression} 得到的结果。
wrong_type:
  en: The model's answer is not one value of the type {type}.
  zh: 模型的答案不是一个 {type} 类型的值。
wrong_unit:
  en: The model's answer is not in the unit that the column names.
  zh: 模型的答案没有使用该列指定的单位。
no_choice:
  en: The model's answer is not among the column's choices.
  zh: 模型的答案不在该列的选项之内。
stranger:
  en: The quoted source never names {name}, so it may be about something else.
  zh: 所引来源从未提到“{name}”，说的可能是别的对象。
unbacked:
  en: The judge found no text that states it.
  zh: 核查没有找到写明这一点的原文。
