wrong:
  en: "{expression} gives {value}, not {figure}."
  zh: "{expression} 的结果是 {value}，而不是 {figure}。"
no_origin:
  en: "{figure}, in {expression}, is not in the sources, the question or an earlier calculation."
  zh: "{expression} 中的 {figure} 在来源、问题和前面的计算中都找不到。"
unreadable:
  en: "The calculation {expression} could not be worked out."
  zh: "无法计算算式 {expression}。"
