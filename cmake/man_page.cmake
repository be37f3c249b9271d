# Turns a page of docs/ into a man page: its title becomes NAME, and its headings move up a level.
file(READ ${SOURCE} text)
string(FIND "${text}" "\n" title_end)
string(SUBSTRING "${text}" ${title_end} -1 text)
string(REGEX REPLACE "\n#(#+ )" "\n\\1" text "${text}")
string(REGEX REPLACE "\\[([^]]*)\\]\\(([a-z-]+\\.md)[^)]*\\)" "\\1 (*\\2*)" text "${text}")
string(REGEX MATCHALL "\n# [^\n]*\n" headings "${text}")
foreach(heading ${headings})
  string(TOUPPER "${heading}" capitals)
  string(REPLACE "${heading}" "${capitals}" text "${text}")
endforeach()
file(WRITE ${PAGE}.md "# NAME\n\n${NAME} - ${SUMMARY}\n\n# DESCRIPTION\n${text}\n# SEE ALSO\n\n"
     "**pgchute**(1), **pgchute.conf**(5), and the pages in */usr/share/doc/pgchute/docs*.\n")

string(TOUPPER ${NAME} title)
execute_process(
  COMMAND ${LOWDOWN} -s -Tman --out-no-smarty -M title=${title} -M section=${SECTION}
          -M "source=pgchute ${VERSION}" ${PAGE}.md
  OUTPUT_VARIABLE page COMMAND_ERROR_IS_FATAL ANY)

# Code is set in bold, indented and never hyphenated, so that it can be told from prose and copied.
string(REGEX REPLACE "\\\\f(C|\\(CR|\\[CR\\])" "\\\\fB" page "${page}")
string(REPLACE "\n.EX\n" "\n.RS 4\n.EX\n" page "${page}")
string(REPLACE "\n.EE\n" "\n.EE\n.RE\n" page "${page}")
string(REGEX REPLACE "(\n\\.TH [^\n]*\n)" "\\1.nh\n.ad l\n" page "${page}")
string(REPLACE "\n.TE\n" "\n.TE\n.nh\n.sp\n" page "${page}")
file(WRITE ${PAGE} "${page}")
