/* The policies' names. */
#include <ctype.h>
#include <gpusched.h>
#include <string.h>
#include <strings.h>

const char *gpusched_policy_name(gpusched_policy policy)
{
    static const char *const names[] = {"default", "adaptive", "static",   "weighted",
                                        "dynamic", "guided",   "factoring"};
    return (size_t)policy < sizeof names / sizeof *names ? names[policy] : NULL;
}

gpusched_status gpusched_policy_parse(const char *name, gpusched_policy *policy)
{
    if (!name || !policy)
        return gpusched_fail(GPUSCHED_ERROR_INVALID, "the name and policy must not be NULL");
    const char *word = name;
    while (isspace((unsigned char)*word))
        word++;
    size_t length = strlen(word);
    while (length > 0 && isspace((unsigned char)word[length - 1]))
        length--;
    for (gpusched_policy each = GPUSCHED_POLICY_DEFAULT; gpusched_policy_name(each); each++) {
        const char *known = gpusched_policy_name(each);
        if (strlen(known) == length && strncasecmp(word, known, length) == 0) {
            *policy = each;
            return GPUSCHED_OK;
        }
    }
    return gpusched_fail(GPUSCHED_ERROR_INVALID,
                         "there is no policy \"%.80s\"; choose adaptive, static, weighted, "
                         "dynamic, guided or factoring",
                         name);
}
