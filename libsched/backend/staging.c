#include "staging.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

/* Large enough to run the link at full speed, small enough to fill and drain the pipe quickly. */
enum { DIRECT_SLOT_BYTES = 64 << 20, STAGED_SLOT_BYTES = 32 << 20 };
enum { COPY_TASK_BYTES = 1 << 20, HALOS_A_CHUNK = 4 };
/* Allocating and freeing so little takes longer than copying it. */
enum { KEPT_WHOLE_BYTES = 16 << 20 };

static bool lies_in(struct device *device, const gpusched_array *array, enum memory_kind kind)
{
    const char *first = array->host, *last = first + array->length * array->element_size - 1;
    return device->operations->classify(device, first) == kind &&
           (kind == DEVICE_MEMORY || device->operations->classify(device, last) == kind);
}

/* A card writes straight into the caller's array only if that can never do harm: half a copy would
 * spoil protected data, and an abandoned one could land after the run has returned. */
static bool must_stage(struct device *device, const gpusched_job *job, const gpusched_array *array)
{
    if (array->access == GPUSCHED_WHOLE || array->length == 0)
        return false;
    return array_is_protected(job, array) || (array_is_written(array) && job->deadline > 0) ||
           !lies_in(device, array, PINNED_MEMORY);
}

gpusched_status staging_inspect(struct device *device, const gpusched_job *job, bool *copies)
{
    gpusched_status status = GPUSCHED_OK;
    void *before = device_visit(device);
    for (int i = 0; i < job->array_count && !status; i++) {
        if (job->arrays[i].length > 0 && lies_in(device, &job->arrays[i], DEVICE_MEMORY))
            status = gpusched_fail(GPUSCHED_ERROR_INVALID,
                                   "array %d: its host pointer is an address on a card; "
                                   "gpusched_resident.h has arrays that stay on the cards",
                                   i);
        *copies |=
            slice_bytes(&job->arrays[i], job->begin, job->end - job->begin) > COPY_TASK_BYTES &&
            must_stage(device, job, &job->arrays[i]);
    }
    device_leave(device, before);
    return status;
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

static uint64_t at_least(uint64_t value, uint64_t limit)
{
    return value > limit ? value : limit;
}

static size_t halo_bytes(const gpusched_array *array)
{
    return at_most(array->halo, array->length) * array->element_size;
}

/* Where in its slot a chunk's first element of an array lies: aligned, after the arrays before. */
static size_t place_in_slot(const gpusched_job *job, const gpusched_chunk *chunk, int index)
{
    size_t place = aligned_size(halo_bytes(&job->arrays[index]));
    for (const gpusched_array *array = job->arrays; array < job->arrays + index; array++)
        place += aligned_size(halo_bytes(array)) +
                 aligned_size(slice_bytes(array, chunk->first, chunk->count) + halo_bytes(array));
    return place;
}

/* What a slot needs beyond the bytes of its slices: their halos, and gaps to align them. */
static size_t padding(const gpusched_job *job)
{
    size_t size = 0;
    for (int i = 0; i < job->array_count; i++)
        size += 2 * aligned_size(halo_bytes(&job->arrays[i])) + BUFFER_ALIGNMENT;
    return size;
}

static gpusched_status place_whole(struct staging *staging, int index)
{
    struct device *device = staging->device;
    const gpusched_array *array = &staging->job->arrays[index];
    size_t size = array->length * array->element_size;
    struct buffer *whole = &staging->placements[index].whole;
    gpusched_status status = buffer_reserve(device, whole, size, 0);
    if (status == GPUSCHED_ERROR_MEMORY)
        return gpusched_fail(status, "array %d, of %zu bytes, does not fit whole on the card",
                             index, size);
    if (status || size == 0)
        return status;
    int error = device->operations->upload(device, COMPUTE_STREAM,
                                           (struct address){whole->device, 0}, array->host, size);
    return device_check(device, error, "copying an array");
}

/* Enough that a chunk is not mostly halo. */
static struct slice_room wanted_room(const gpusched_job *job, bool staged)
{
    struct slice_room room = {job, .bytes = staged ? STAGED_SLOT_BYTES : DIRECT_SLOT_BYTES};
    for (int i = 0; i < job->array_count; i++) {
        uint64_t halo = at_most(job->arrays[i].halo, job->end - job->begin);
        room.bytes = at_least(room.bytes, HALOS_A_CHUNK * slices_bytes(&room, job->begin, halo));
    }
    slices_adjust(&room);
    return room;
}

/* Half of the memory is left to the job's own set-up, unless one grain needs it. */
static gpusched_status fit_card(struct staging *staging, size_t slots, struct slice_room *room)
{
    struct device *device = staging->device;
    size_t free_bytes, padded = padding(staging->job);
    gpusched_status status = device_check(
        device, device->operations->free_memory(device, &free_bytes), "reading free memory");
    if (status)
        return status;
    size_t most = (free_bytes + slot_memory_size(&staging->slices)) / slots;
    room->bytes = at_most(room->bytes, most / 2 > padded ? most / 2 - padded : 0);
    slices_adjust(room);
    if (room->bytes + padded <= most)
        return GPUSCHED_OK;
    return gpusched_fail(GPUSCHED_ERROR_MEMORY,
                         "one grain of the arrays, %" PRIu64 " numbers with their halos, takes "
                         "%zu bytes; the card has room for %zu chunks of %zu bytes",
                         at_most(staging->job->grain, staging->job->end - staging->job->begin),
                         room->bytes + padded, slots, most);
}

static gpusched_status place_slices(struct staging *staging, int slots, bool staged,
                                    struct slice_room *room)
{
    size_t padded = padding(staging->job);
    *room = wanted_room(staging->job, staged);
    /* Asking for the free memory would add much to a short job. */
    bool held =
        aligned_size(room->bytes + padded) * (size_t)slots <= slot_memory_size(&staging->slices);
    gpusched_status status = held ? GPUSCHED_OK : fit_card(staging, (size_t)slots, room);
    return status ? status
                  : slot_memory_reserve(staging->device, &staging->slices, slots,
                                        aligned_size(room->bytes + padded), staged);
}

gpusched_status staging_begin(struct staging *staging, const gpusched_job *job, int slots,
                              struct slice_room *room)
{
    staging->job = job;
    staging->has_slices = job_has_slices(job);
    staging->writes_slices = staging->has_staged = false;
    for (int i = 0; i < job->array_count; i++) {
        const gpusched_array *array = &job->arrays[i];
        staging->has_staged |= staging->placements[i].staged =
            must_stage(staging->device, job, array);
        staging->writes_slices |= array_is_written(array);
        gpusched_status status =
            array->access == GPUSCHED_WHOLE ? place_whole(staging, i) : GPUSCHED_OK;
        if (status)
            return status;
    }
    if (!staging->has_slices || job->begin == job->end)
        return GPUSCHED_OK;
    return place_slices(staging, slots, staging->has_staged, room);
}

static void free_wholes(struct staging *staging, size_t kept_bytes)
{
    for (int i = 0; i < MOST_ARRAYS; i++) {
        struct buffer *whole = &staging->placements[i].whole;
        if (whole->device_size > kept_bytes)
            buffer_free(staging->device, whole);
        kept_bytes -= whole->device_size;
    }
}

void staging_end(struct staging *staging)
{
    free_wholes(staging, KEPT_WHOLE_BYTES);
}

void staging_free(struct staging *staging)
{
    free_wholes(staging, 0);
    slot_memory_free(staging->device, &staging->slices);
}

/* One core copies far slower than the link, so the team's idle threads join in. */
static void copy_on_host(struct slot *slot, char *to, const char *from, size_t size)
{
    double began = clock_now();
    if (size <= COPY_TASK_BYTES) {
        memcpy(to, from, size);
    } else {
#pragma omp taskloop grainsize(1)
        for (size_t at = 0; at < size; at += COPY_TASK_BYTES)
            memcpy(to + at, from + at, at_most(COPY_TASK_BYTES, size - at));
    }
    slot->host_seconds += clock_now() - began;
}

/* A chunk's part of one array, halo included, in each place that it passes through. */
struct slice {
    char *host;
    char *pinned; /* the card's end of the copy on the host: `host` itself unless staged */
    struct address device;
    size_t lead; /* bytes of halo before the chunk's first element */
    size_t size;
};

static struct slice slice_of(const struct staging *staging, const gpusched_chunk *chunk, int index)
{
    const gpusched_array *array = &staging->job->arrays[index];
    struct range reach = array_reach(array, chunk->first, chunk->first + chunk->count);
    size_t lead =
        (offsets_at(array_offsets(array), chunk->first) - reach.begin) * array->element_size;
    size_t offset = place_in_slot(staging->job, chunk, index) - lead;
    char *host = (char *)array->host + reach.begin * array->element_size;
    return (struct slice){
        .host = host,
        .pinned = staging->placements[index].staged
                      ? slot_on_host(&staging->slices, chunk->slot, offset)
                      : host,
        .device = slot_on_device(&staging->slices, chunk->slot, offset),
        .lead = lead,
        .size = (reach.end - reach.begin) * array->element_size,
    };
}

static void expose(const struct staging *staging, struct slot *slot, int index, struct address at)
{
    slot->arrays[index] = device_expose(staging->device, at, &slot->offsets[index]);
}

int staging_upload(struct staging *staging, struct slot *slot)
{
    struct device *device = staging->device;
    int error = 0;
    for (int i = 0; i < staging->job->array_count && !error; i++) {
        gpusched_access access = staging->job->arrays[i].access;
        if (access == GPUSCHED_WHOLE) {
            expose(staging, slot, i, (struct address){staging->placements[i].whole.device, 0});
            continue;
        }
        struct slice slice = slice_of(staging, &slot->chunk, i);
        expose(staging, slot, i,
               (struct address){slice.device.buffer, slice.device.offset + slice.lead});
        if (access == GPUSCHED_OUT || slice.size == 0)
            continue;
        if (staging->placements[i].staged)
            copy_on_host(slot, slice.pinned, slice.host, slice.size);
        error = device->operations->upload(device, UPLOAD_STREAM, slice.device, slice.pinned,
                                           slice.size);
    }
    return error;
}

int staging_download(struct staging *staging, const struct slot *slot)
{
    struct device *device = staging->device;
    int error = 0;
    for (int i = 0; i < staging->job->array_count && !error; i++) {
        if (!array_is_written(&staging->job->arrays[i]))
            continue;
        struct slice slice = slice_of(staging, &slot->chunk, i);
        if (slice.size > 0)
            error = device->operations->download(device, DOWNLOAD_STREAM, slice.pinned,
                                                 slice.device, slice.size);
    }
    return error;
}

void staging_deliver(const struct staging *staging, struct slot *slot, bool at_commit)
{
    const gpusched_job *job = staging->job;
    for (int i = 0; i < job->array_count; i++) {
        bool waits = job->ordered && array_is_protected(job, &job->arrays[i]);
        if (!array_is_written(&job->arrays[i]) || !staging->placements[i].staged ||
            waits != at_commit)
            continue;
        struct slice slice = slice_of(staging, &slot->chunk, i);
        copy_on_host(slot, slice.host, slice.pinned, slice.size);
    }
}
