#include "renamed.h"

#include <string.h>

enum { HASH_DIGITS = 8 };

const char *after_hashes(const char *text)
{
    while (*text == '-' && strspn(text + 1, "0123456789abcdef") == HASH_DIGITS)
        text += 1 + HASH_DIGITS;
    return text;
}

bool is_renamed_from(const char *soname, const char *original)
{
    size_t stem = strcspn(original, "."), length = strlen(original + stem);

    if (strncmp(soname, original, stem) != 0)
        return false;

    const char *suffix = after_hashes(soname + stem);

    return suffix != soname + stem && !strncmp(suffix, original + stem, length) &&
           (!suffix[length] || suffix[length] == '.');
}

/* A SONAME is an offset from the table of strings, which glibc relocates in place on most machines.
 */
void change_soname(struct link_map *map, const char *soname)
{
    ElfW(Addr) strings = 0;

    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr + (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0);
    for (ElfW(Dyn) *entry = map->l_ld; entry->d_tag; entry++)
        if (entry->d_tag == DT_SONAME)
            entry->d_un.d_val = (ElfW(Addr))soname - strings;
}
