# Turns a page of docs/ into a man page: its title becomes NAME, and its headings move up a level.
file(READ ${SOURCE} text)
string(FIND "${text}" "\n" title_end)
string(SUBSTRING "${text}" ${title_end} -1 text)
string(REGEX REPLACE "\n#(#+ )" "\n\\1" text "${text}")
string(REGEX REPLACE "\\[[^]]*\\]\\(([a-z-]+\\.md)[^)]*\\)" "*\\1*" text "${text}")
file(WRITE ${PAGE}.md "# Name\n\n${NAME} - ${SUMMARY}\n\n# Description\n${text}\n# See also\n\n"
     "**pgchute**(1), **pgchute.conf**(5), and the pages in */usr/share/doc/pgchute/docs*.\n")

string(TOUPPER ${NAME} title)
execute_process(
  COMMAND ${LOWDOWN} -s -Tman --out-no-smarty -M title=${title} -M section=${SECTION}
          -M "source=pgchute ${VERSION}" -o ${PAGE} ${PAGE}.md
  COMMAND_ERROR_IS_FATAL ANY)
