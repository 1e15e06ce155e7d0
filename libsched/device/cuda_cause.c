#include "cause.h"
#include "cuda_driver.h"

#include <stdio.h>

void cause_of_no_gpu(char *line, size_t size)
{
    const struct driver_start *start = driver_start();
    snprintf(line, size, "%s", start->library ? driver_error_name(start->init) : start->load_error);
}

void cause_of_no_context(const struct card *card, int result, char *line, size_t size)
{
    snprintf(line, size, "%s on %s", driver_error_name((CUresult)result), card->pci);
}
