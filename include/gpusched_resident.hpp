/* gpusched_resident.h for C++14 and later. Bodies and errors are as in gpusched.hpp.
 *
 * Declare the pool, then the domain, then its fields, so that each outlives what is on it. */
#ifndef GPUSCHED_RESIDENT_HPP
#define GPUSCHED_RESIDENT_HPP

#include <gpusched_step.hpp>

#include <cstddef>
#include <initializer_list>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wattributes" /* as in gpusched.hpp */

namespace gpusched
{

/* ---- Domains ---- */

/* A gpusched_loop, whose fields you set as in C, all but `iteration` and `user`. */
struct loop : gpusched_loop {
    loop() : gpusched_loop(GPUSCHED_LOOP_INIT)
    {
    }
    /* All of yours that iterations change, to go back with the fields after a failure. */
    template <typename T> loop &with_state(T *changing, size_t count)
    {
        static_assert(std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value,
                      "the state is copied as bytes; for a vector, give its data() and size()");
        state = changing;
        state_size = count * sizeof(T);
        return *this;
    }
    template <typename T> loop &with_state(T &changing)
    {
        return with_state(&changing, 1);
    }
};

/* Owns a domain, and passes for a gpusched_domain * in any call. */
class domain
{
  public:
    domain(placement on, uint64_t begin, uint64_t end) : domain(on, options_for(begin, end))
    {
    }
    domain(placement on, gpusched_domain_options options)
    {
        gpusched_domain *opened = nullptr;
        options.repeatable |= on.repeats;
        check(gpusched_domain_open(on.workers, &options, &opened));
        owned.reset(opened);
    }
    /* Takes over one that is open, such as gpusched_mpi_domain_open's. */
    explicit domain(gpusched_domain *opened) : owned(opened, gpusched_domain_close)
    {
    }
    /* A temporary pool would close before the domain. */
    domain(pool &&, uint64_t, uint64_t) = delete;
    domain(pool &&, gpusched_domain_options) = delete;

    operator gpusched_domain *() const
    {
        return owned.get();
    }

    /* The numbers [first, second) that a worker has now; by default, this process. */
    std::pair<uint64_t, uint64_t> part(int worker = -1) const
    {
        std::pair<uint64_t, uint64_t> numbers;
        check(gpusched_domain_part(*this, worker, &numbers.first, &numbers.second));
        return numbers;
    }

    /* Calls body(chunk, pointers...) with a pointer for each of `arguments`, in their order: in,
     * out, inout or whole of a field, into(reduction) and parameters(value). A plain body is for
     * CUDA GPUs; see `bodies` for the others. The name is for traces. */
    template <typename Body, typename... Argument>
    void step(const char *name, Body body, Argument... arguments)
    {
        gpusched_use uses[sizeof...(Argument) + 1];
        gpusched_step declared = GPUSCHED_STEP_INIT;
        declared.name = name;
        declared.fields = uses;
        (void)std::initializer_list<int>{(arguments.add_to(declared, uses), 0)...};
        detail::run_step(*this, declared, detail::bodies_of(body),
                         [&](const auto &work, const gpusched_chunk &chunk) {
                             return work(chunk, arguments.of(chunk)...);
                         });
    }

    template <typename Body, typename... Argument> void step(Body body, Argument... arguments)
    {
        step("step", std::move(body), arguments...);
    }

    /* Until every step so far has ended. */
    void wait()
    {
        check(gpusched_domain_wait(*this));
    }

    /* Calls body(index) until it returns true, if it returns anything. Let a step's exception pass
     * through it: a repeatable domain then goes back to its snapshot. */
    template <typename Body> void iterate(gpusched_loop settings, Body body)
    {
        detail::catcher caught;
        auto call = [&](gpusched_iteration &iteration) {
            caught.check(GPUSCHED_OK); /* forgets a failure that the loop has outlived */
            return caught.guard(false, [&] {
                using is_void = std::is_void<decltype(body(iteration.index))>;
                iteration.finished = finishes(body, iteration.index, is_void());
            });
        };
        settings.user = &call;
        settings.iteration = [](gpusched_iteration *iteration, void *user) -> int {
            return (*static_cast<decltype(call) *>(user))(*iteration);
        };
        gpusched_report *fresh = nullptr;
        gpusched_status status = gpusched_iterate(*this, &settings, &fresh);
        latest.reset(fresh);
        conclude(caught, status);
    }

    template <typename Body> void iterate(Body body)
    {
        iterate(loop(), std::move(body));
    }

    /* At most so many times. Here 0 means none. */
    template <typename Body> void iterate(uint64_t iterations, Body body)
    {
        loop settings;
        settings.iterations = iterations;
        if (iterations > 0)
            iterate(settings, std::move(body));
    }

    /* Of the latest loop, even one that threw; nullptr if it never began. */
    const gpusched_report *report() const
    {
        return latest.get();
    }

    /* That report as gpusched_report_table prints it; empty if there is none. */
    std::string table() const
    {
        std::unique_ptr<char, void (*)(void *)> text(gpusched_report_table(report(), nullptr),
                                                     std::free);
        return text ? text.get() : "";
    }

  private:
    static gpusched_domain_options options_for(uint64_t begin, uint64_t end)
    {
        gpusched_domain_options options = GPUSCHED_DOMAIN_OPTIONS_INIT;
        options.begin = begin;
        options.end = end;
        return options;
    }

    template <typename Body> static bool finishes(Body &body, uint64_t index, std::true_type)
    {
        body(index);
        return false;
    }

    template <typename Body> static bool finishes(Body &body, uint64_t index, std::false_type)
    {
        static_assert(std::is_same<decltype(body(index)), bool>::value, "return true to finish");
        return body(index);
    }

    /* After a worker's failure the loop's error says more than the step's: why it gave up. */
    static void conclude(detail::catcher &caught, gpusched_status status)
    {
        try {
            caught.check(status);
        } catch (const error &) {
            if (status == GPUSCHED_ERROR_CALLBACK)
                throw;
            check(status);
        }
    }

    std::unique_ptr<gpusched_domain, void (*)(gpusched_domain *)> owned{nullptr,
                                                                        gpusched_domain_close};
    std::unique_ptr<gpusched_report, void (*)(gpusched_report *)> latest{nullptr,
                                                                         gpusched_report_free};
};

/* ---- Fields ---- */

/* The next four make a field's options, and can be joined: halo(2) | periodic(). */
struct layout : gpusched_field_options {
    layout() : gpusched_field_options(GPUSCHED_FIELD_OPTIONS_INIT)
    {
    }
    friend layout operator|(const layout &one, const layout &other)
    {
        layout both = one.offsets ? one : other;
        both.halo = std::max(one.halo, other.halo);
        both.periodic = one.periodic || other.periodic;
        both.whole = one.whole || other.whole;
        return both;
    }
};

inline layout halo(uint64_t numbers)
{
    layout made;
    made.halo = numbers;
    return made;
}

inline layout periodic()
{
    layout made;
    made.periodic = 1;
    return made;
}

inline layout whole()
{
    layout made;
    made.whole = 1;
    return made;
}

/* Number i has the rows [table[i], table[i + 1]). The table must outlive the field. */
template <typename Offset> layout sliced_by(const Offset *table)
{
    layout made;
    made.offsets = table;
    made.offset_size = detail::entry_size<Offset>();
    return made;
}

/* A row of `width` T for each number. It can be neither copied nor moved, as a snapshot would not
 * undo a std::swap: use swap(u, v). */
template <typename T> class field
{
    static_assert(std::is_trivially_copyable<T>::value, "fields are copied as bytes");

  public:
    /* Of zeros. */
    explicit field(domain &on, size_t width = 1, layout options = {})
        : home(on), row(width), shape(options)
    {
        if (__builtin_mul_overflow(width, sizeof(T), &shape.element_size))
            check(gpusched_fail(GPUSCHED_ERROR_INVALID, "no row can hold %zu values", width));
        check(gpusched_field_open(on, &shape, &handle));
    }
    template <typename Container, typename = decltype(std::declval<Container &>().data())>
    field(domain &on, const Container &host, size_t width = 1, layout options = {})
        : field(on, width, options)
    {
        upload(host);
    }
    /* With one T for each number. */
    field(domain &on, layout options) : field(on, 1, options)
    {
    }
    template <typename Container, typename = decltype(std::declval<Container &>().data())>
    field(domain &on, const Container &host, layout options) : field(on, host, 1, options)
    {
    }
    field(const field &) = delete;
    field &operator=(const field &) = delete;
    ~field()
    {
        gpusched_field_close(handle);
    }

    operator gpusched_field *() const
    {
        return handle;
    }

    /* `host` points at the row of `first`. */
    void upload(uint64_t first, uint64_t count, const T *host)
    {
        check(gpusched_field_upload(handle, first, count, host));
    }
    void download(uint64_t first, uint64_t count, T *host) const
    {
        check(gpusched_field_download(handle, first, count, host));
    }

    /* A container, such as std::vector, that has every row from number 0 to the domain's end, and
     * any fixed rows after it. Rows that the field does not have are passed over. */
    template <typename Container> void upload(const Container &host)
    {
        extent held = extent_of(host.size());
        upload(held.first, held.count, host.data() + held.offset);
    }
    template <typename Container> void download(Container &host) const
    {
        extent held = extent_of(host.size());
        download(held.first, held.count, host.data() + held.offset);
    }

    /* Exchanges the contents, and copies nothing. */
    /* NOLINTNEXTLINE(bugprone-exception-escape): it throws if their options differ. */
    friend void swap(field &one, field &other)
    {
        check(gpusched_field_swap(one, other));
    }

  private:
    struct extent {
        uint64_t first, count, offset;
    };

    uint64_t rows_before(uint64_t number) const
    {
        if (!shape.offsets)
            return number;
        return shape.offset_size == 4 ? static_cast<const uint32_t *>(shape.offsets)[number]
                                      : static_cast<const uint64_t *>(shape.offsets)[number];
    }

    extent extent_of(size_t values) const
    {
        std::pair<uint64_t, uint64_t> part;
        check(gpusched_domain_part(home, -1, &part.first, &part.second));
        size_t needed = rows_before(part.second);
        if (values % row != 0 || values / row < needed)
            check(gpusched_fail(GPUSCHED_ERROR_INVALID,
                                "the container has %zu values, and the field needs at least %zu "
                                "whole rows of %zu",
                                values, needed, row));
        if (!shape.offsets)
            return {0, values / row, 0};
        return {part.first, part.second - part.first, rows_before(part.first) * row};
    }

    const gpusched_domain *home;
    size_t row;
    layout shape;
    gpusched_field *handle = nullptr;
};

/* ---- Reductions ---- */

/* Each chunk of a step gets a zeroed T. They are merged in range order, by default with +=.
 * Under MPI every rank must read a result, or none. */
template <typename T> class reduction
{
    static_assert(std::is_trivially_copyable<T>::value && alignof(T) <= alignof(std::max_align_t),
                  "results are copied as bytes, to memory that is aligned as malloc's");

  public:
    using merge_fn = void (*)(T &into, const T &from);

    explicit reduction(domain &on) : reduction(on, [](T &into, const T &from) { into += from; })
    {
    }
    /* `merge` must not throw. */
    reduction(domain &on, merge_fn merge)
    {
        auto untyped = [](void *into, const void *from, void *typed) noexcept {
            reinterpret_cast<merge_fn>(typed)(*static_cast<T *>(into),
                                              *static_cast<const T *>(from));
        };
        gpusched_reduction_options options = GPUSCHED_REDUCTION_OPTIONS_INIT;
        options.result_size = sizeof(T);
        options.merge = untyped;
        options.user = reinterpret_cast<void *>(merge);
        check(gpusched_reduction_open(on, &options, &handle));
    }

    operator gpusched_reduction *() const
    {
        return handle;
    }

    /* Waits for the latest step that had it. */
    T latest() const
    {
        return read(0, T());
    }

    /* Of the step before that one, so the cards stay busy. `at_first` if there was none. */
    T previous(const T &at_first) const
    {
        return read(1, at_first);
    }

  private:
    T read(int age, T value) const
    {
        check(gpusched_reduction_read(handle, age, &value));
        return value;
    }

    gpusched_reduction *handle = nullptr;
};

} // namespace gpusched

#pragma GCC diagnostic pop

#endif
