# Model-written. The Chinese for messages that code words in English. The first match is used.
# {n} and {m} are numbers. {part} must itself be a message of the group, {reason} is translated if
# it is one, and so is each item of a {list}. Any other blank is kept as it is.

# Why a source, or a part of it, was not read. A message is split at "; " before it is looked up.
unread:
  # Files
  no such file or directory: 文件或文件夹不存在
  permission denied: 没有读取权限
  operation not permitted: 系统不允许读取
  input/output error: 磁盘读写出错
  is a directory: 这是文件夹
  not a directory: 路径中有一段不是文件夹
  file name too long: 文件名过长
  too many levels of symbolic links: 符号链接层数过多
  not a regular file: 不是普通文件
  not a document: 不是文档
  it has no documents: 其中没有文档
  it has no names: 其中没有名称
  it is larger than {n} MB: 超过 {n} MB
  it has more than {n} columns: 超过 {n} 列
  it has far more lines than a table's limit of {n} rows: 行数远超表格 {n} 行的上限
  it is not a list, a CSV or a workbook. For a row about it, give it as one row (--row): 不是列表、CSV 或工作簿。如需以它为一行，请用 --row 指定
  larger than {n} MB: 超过 {n} MB
  it has folders more than {n} levels deep: 文件夹嵌套超过 {n} 层
  a link to another folder (pass it with --docs to read it): 这是指向其他文件夹的链接，如需读取，请用 --docs 指定
  this kind of file is not read: 不读取此类文件
  pictures, programs and data files are not read: 不读取图片、程序和数据文件
  published on {date}, before {since}: 发布于 {date}，早于 {since}
  no such upload (an unused one expires after {n} hours): 没有这个上传的文件，未使用的文件 {n} 小时后过期
  # The web
  HTTP {n}: 网站返回 HTTP {n}
  HTTP {n} for the site's robots.txt: 网站的 robots.txt 返回 HTTP {n}
  the site's robots.txt forbids reading it: 网站的 robots.txt 禁止读取
  the site answered with a check for robots, not with the page: 网站返回的是人机验证，而不是网页
  not a valid address: 网址无效
  not an http or https address: 不是 http 或 https 网址
  a private address (to read it, add its host to {hosts}, or allow all with {all}): 这是内网地址，如需读取，请将其主机加入 {hosts}，或用 {all} 全部放行
  it leads to an excluded domain: 它指向已排除的域名
  it leads away from the sites that the run is held to: 它指向了限定网站以外的地址
  the paper has been retracted: 论文已撤稿
  a hit from {name} has no valid address: "{name} 的一条结果没有有效的地址"
  "a hit from {name} has a {scheme}: address, which is not safe to cite": "{name} 的一条结果使用 {scheme}: 地址，引用它不安全"
  a hit from {name} is not a web page, and came with neither its content nor a handle to read it by: "{name} 的一条结果不是网页，也没有附带内容或读取方式"
  too many redirects: 重定向次数过多
  could not connect: 无法连接
  the proxy could not connect: 代理无法连接
  silent for {n} s: "{n} 秒内没有响应"
  not loaded within {n} s: "{n} 秒内未加载完"
  the download broke off ({error}): 下载中断（{error}）
  still loading when the other pages had been read: 其他网页读完时仍在加载
  image, not text: 是图片，不是文字
  audio, not text: 是音频，不是文字
  video, not text: 是视频，不是文字
  compressed in a way that was not asked for: 使用了未请求的压缩方式
  the article has no text: 条目没有文字
  its full text is not valid XML: 全文不是有效的 XML
  the search service has no copy of it: 搜索服务没有它的副本
  its back end has no read method: 其搜索后端没有 read 方法
  its back end served {kind}, not text or bytes: 其搜索后端返回了 {kind}，而不是文本或字节
  no open full text: 没有公开的全文
  no readable text (the page may need JavaScript): 没有可读的文字，网页可能需要 JavaScript
  almost no text (the page may need JavaScript or a login): 几乎没有文字，网页可能需要 JavaScript 或登录
  the abstract stands in: 改用论文摘要
  the search engine's excerpt stands in: 改用搜索引擎的摘要
  "{name}'s copy of the page stands in": 改用 {name} 保存的网页副本
  Wikipedia's rate limit left no room for it: 受维基百科的访问频率限制，未能读取
  Wikipedia's rate limit left no room for it (set {name} to be allowed more): 受维基百科的访问频率限制，未能读取，设置 {name} 可提高限额
  the certificate is not trusted ({cause}), going by {whose}. If your network or your server has its own authority, add that to them, or set SSL_CERT_FILE to a PEM file that includes it: 证书不受信任（{cause}）。如果你的网络或服务器有自己的证书颁发机构，请将它加入受信任的证书，或将 SSL_CERT_FILE 设为包含它的 PEM 文件
  the proxy {proxy} is not listening. Start it, or correct or unset {name}: 代理 {proxy} 未在监听。请启动它，或更正、取消 {name}
  the proxy {proxy} forbids connections to {host}. Have it allow that host, or add the host to NO_PROXY: 代理 {proxy} 禁止连接 {host}。请让它放行该主机，或将该主机加入 NO_PROXY
  the proxy {proxy} wants a user name and password, or refused those given. Put USER:PASSWORD@, percent-encoded, before the host in {name}: 代理 {proxy} 需要用户名和密码，或拒绝了所给的用户名和密码。请在 {name} 的主机名前加上经百分号编码的 USER:PASSWORD@
  # Any document
  it is empty: 内容为空
  it has no text: 没有文字
  it has no records: 没有记录
  it has no slides: 没有幻灯片
  it is not text, or a kind of document that can be read: 不是文本，也不是可读取的文档类型
  it is damaged, or is not a kind of document that can be read: 已损坏，或不是可读取的文档类型
  it is a ZIP archive, and not a kind of document that can be read: 这是 ZIP 压缩包，不是可读取的文档类型
  could not be read ({error}): 无法读取（{error}）
  the file is damaged or incomplete: 文件已损坏或不完整
  "the file is damaged: the text of some cells is missing": 文件已损坏，部分单元格的文字缺失
  it is protected by a password: 受密码保护
  it is encrypted: 已加密
  it is locked against copying (DRM): 受防复制保护（DRM）
  it is too large once unpacked: 解压后过大
  it is too large, or too deeply nested, to be read safely: 过大或嵌套过深，无法安全读取
  it is compressed in a way that documents do not use: 所用的压缩方式不是文档格式所用的
  it has over {n} characters: 超过 {n} 个字符
  it was cut after {n} characters: 在 {n} 个字符处截断
  it is cut off: 已被截断
  more than {n} characters of text: 文字超过 {n} 个字符
  more than {n} characters of HTML: HTML 超过 {n} 个字符
  more than {n} HTML elements: HTML 元素超过 {n} 个
  HTML that is nested more than {n} levels deep: HTML 嵌套超过 {n} 层
  its tables cover more than {n} cells: 表格超过 {n} 个单元格
  tables of more than {n} cells: 表格超过 {n} 个单元格
  too much inline markup: 行内标记过多
  it is in another file: 位于另一个文件中
  it is missing from the file: 文件中缺少这一部分
  it is hidden: 已隐藏
  they are hidden: 已隐藏
  text and figures in pictures are not read: 不读取图片中的文字和数字
  pictures, sound and video are not read: 不读取图片、音频和视频
  sound and video are not read: 不读取音频和视频
  its data is not stored in a form that can be read: 其数据的存储形式无法读取
  a file inside this kind of document is not read: 不读取此类文档内嵌的文件
  no result is stored in the file: 文件中没有保存计算结果
  opening it and saving it would add one: 打开后重新保存即可补上
  they are read only if the file is saved as {kind}: 文件另存为 {kind} 后才能读取
  it is generated from source code: 由源代码生成
  included files are not followed: 不读取被包含的文件
  "not a valid notebook: its JSON breaks at line {n}": 不是有效的笔记本，JSON 在第 {n} 行出错
  "not a valid notebook: its JSON is too deep or too large": 不是有效的笔记本，JSON 嵌套过深或过大
  "not a valid notebook: its cells are missing or malformed": 不是有效的笔记本，单元格缺失或格式有误
  an email of more than {n} parts: 邮件超过 {n} 个部分
  the email's parts are nested too deeply: 邮件的各部分嵌套过深
  messages are nested more than {n} deep: 邮件嵌套超过 {n} 层
  only the first {n} attachments are read: 只读取前 {n} 个附件
  # PDF
  the PDF is damaged: PDF 已损坏
  the PDF needs a password: PDF 需要密码
  scanned PDF with no text: 扫描版 PDF，没有文字
  blank, damaged or scanned PDF with no text: PDF 为空白、已损坏或是扫描件，没有文字
  the PDF's fonts have no character map, so its text is garbled: PDF 的字体没有字符映射，文字是乱码
  set in a font with no character map, so its text is garbled: 所用字体没有字符映射，文字是乱码
  scanned, with no text to read: 是扫描件，没有可读的文字
  any words in it are not text: 其中的字不是文本
  more than {n} pages: 超过 {n} 页
  a page has more than {n} characters: 有一页超过 {n} 个字符
  the ocr extra reads such pages: 安装可选组件 ocr 后可读取此类页面
  OCR reads at most {n} pages of a file: OCR 对每个文件最多识别 {n} 页
  OCR found no words: OCR 未识别出文字
  OCR failed ({error}): OCR 失败（{error}）
  files within a PDF are not read: 不读取 PDF 内嵌的文件
  it is a dynamic XFA form: 这是动态 XFA 表单
  # Parts of a document
  "{part}: {reason}": "{part}：{reason}"
  "{part} is not read": "未读取{part}"
  it has no text apart from {part}: 除了{part}，没有文字
  its end: 末尾部分
  the end of the file: 文件末尾
  the form: 表单
  the message's text: 邮件正文
  the forwarded message: 转发的邮件
  the output of cell {n}: 第 {n} 个单元格的输出
  the table at line {n}: 第 {n} 行的表格
  raw {kind} at line {n}: 第 {n} 行的 {kind} 原始内容
  the attachment: 附件
  the attachment {name}: 附件 {name}
  a part of type {kind}: 类型为 {kind} 的部分
  the embedded document {name}: 内嵌文档 {name}
  the included file {name}: 被包含的文件 {name}
  the description of {name}: "{name} 的说明"
  the chapter {name}: 章节 {name}
  the sheet {name}: 工作表“{name}”
  sheet {name}: 工作表“{name}”
  "{n} column of {part} ({names})": "{part}中的 {n} 列（{names}）"
  "{n} columns of {part} ({names})": "{part}中的 {n} 列（{names}）"
  "{part} of {name}": "{name} 中的{part}"
  "{part} ({list})": "{part}（{list}）"
  slide {n}: 第 {n} 张幻灯片
  the large picture on {part}: "{part}的大图"
  page {n}: 第 {n} 页
  pages {list}: 第 {list} 页
  "{n} to {m}": "{n}–{m}"
  "{n} picture": "{n} 张图片"
  "{n} pictures": "{n} 张图片"
  "{n} chart": "{n} 个图表"
  "{n} charts": "{n} 个图表"
  "{n} embedded object": "{n} 个嵌入对象"
  "{n} embedded objects": "{n} 个嵌入对象"
  "{n} formula": "{n} 个公式"
  "{n} formulas": "{n} 个公式"
  "{n} recording": "{n} 段音视频"
  "{n} recordings": "{n} 段音视频"
  any page headers, comments, text boxes, equations, tick boxes and symbols: 可能存在的页眉、批注、文本框、公式、复选框和符号
  any hidden sheets and cells, comments, charts, strike-through, superscripts, and minus signs that are shown only by a colour: 可能存在的隐藏工作表和单元格、批注、图表、删除线、上标，以及仅用颜色表示的负号
  any charts, comments, strike-through, superscripts, list numbers and tables' layout, and which slides are hidden: 可能存在的图表、批注、删除线、上标、列表编号和表格布局，以及哪些幻灯片被隐藏

# The headings and the status that a document's reader words itself.
source:
  "Sheet: {name}": 工作表：{name}
  Slide {n}: 第 {n} 张幻灯片
  Slide {n} (hidden): 第 {n} 张幻灯片（已隐藏）
  "Slide {n}: {title}": 第 {n} 张幻灯片：{title}
  "Slide {n} (hidden): {title}": 第 {n} 张幻灯片（已隐藏）：{title}
  Superseded by {name}: 已被 {name} 取代

# The steps at which a model's reply may be cut off.
step:
  plan: 制定计划
  orient: 阅读并做笔记
  take_stock: 汇总发现
  outline: 拟定提纲
  write: 撰写
  write_part: 撰写正文
  write_ends: 撰写开头和结尾
  edit: 编辑
  judge: 核查论断
  mend: 改写论断
  review: 评审
  translate: 翻译

audit:
  Audit of {name}: 核查：{name}
  The code fence that begins “{fence}” is never closed, so all that follows it is taken for code, and is not checked.: 以“{fence}”开头的代码块没有结束标记，其后的内容都被当作代码，未经核查。
