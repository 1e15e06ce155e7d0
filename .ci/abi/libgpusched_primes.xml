<abi-corpus version='2.1' soname='libgpusched_primes.so.1'>
  <elf-function-symbols>
    <elf-symbol name='gpusched_primes_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_primes_job' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_primes_job_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libsched/primes/job.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='gpusched_access' id='9f734b20'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_IN' value='1'/>
      <enumerator name='GPUSCHED_OUT' value='2'/>
      <enumerator name='GPUSCHED_INOUT' value='3'/>
      <enumerator name='GPUSCHED_WHOLE' value='4'/>
    </enum-decl>
    <enum-decl name='gpusched_kind' id='4bd8a208'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_CPU' value='0'/>
      <enumerator name='GPUSCHED_CUDA' value='1'/>
    </enum-decl>
    <enum-decl name='gpusched_policy' id='de7a98e8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_POLICY_DEFAULT' value='0'/>
      <enumerator name='GPUSCHED_POLICY_ADAPTIVE' value='1'/>
      <enumerator name='GPUSCHED_POLICY_STATIC' value='2'/>
      <enumerator name='GPUSCHED_POLICY_WEIGHTED' value='3'/>
      <enumerator name='GPUSCHED_POLICY_DYNAMIC' value='4'/>
      <enumerator name='GPUSCHED_POLICY_GUIDED' value='5'/>
      <enumerator name='GPUSCHED_POLICY_FACTORING' value='6'/>
    </enum-decl>
    <enum-decl name='gpusched_primes_kernel' id='4dc89e1e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_PRIMES_SIEVE' value='0'/>
      <enumerator name='GPUSCHED_PRIMES_TRIAL' value='1'/>
    </enum-decl>
    <enum-decl name='gpusched_status' id='a5dfbe68'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_OK' value='0'/>
      <enumerator name='GPUSCHED_ERROR_INVALID' value='1'/>
      <enumerator name='GPUSCHED_ERROR_NO_DEVICE' value='2'/>
      <enumerator name='GPUSCHED_ERROR_UNSUPPORTED' value='3'/>
      <enumerator name='GPUSCHED_ERROR_MEMORY' value='4'/>
      <enumerator name='GPUSCHED_ERROR_WORKER' value='5'/>
      <enumerator name='GPUSCHED_ERROR_CHUNK' value='6'/>
      <enumerator name='GPUSCHED_ERROR_CALLBACK' value='7'/>
      <enumerator name='GPUSCHED_ERROR_CANCELLED' value='8'/>
      <enumerator name='GPUSCHED_ERROR_CHECKPOINT' value='9'/>
      <enumerator name='GPUSCHED_ERROR_IO' value='10'/>
      <enumerator name='GPUSCHED_ERROR_FORKED' value='11'/>
      <enumerator name='GPUSCHED_ERROR_MPI' value='12'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='gpusched_array' size-in-bits='384' is-struct='yes' visibility='default' id='9861296e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='access' type-id='e6b852e4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='halo' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_chunk' size-in-bits='512' is-struct='yes' visibility='default' id='bbabe12a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stream' type-id='075513f9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='result' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='arrays' type-id='7acd98a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='worker' type-id='3e0c6332' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='slot' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_job' size-in-bits='1984' is-struct='yes' visibility='default' id='1cc1a414'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='begin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='grain' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='min_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='gpu' type-id='0c6c25cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cpu' type-id='0c6c25cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='commit' type-id='0c6c25cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='result_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='ordered' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='repeatable' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='arrays' type-id='ee2d33db' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='array_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='setup' type-id='b071353b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='teardown' type-id='a1175677' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='policy' type-id='646282c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='chunk_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='split' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='deadline' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='total' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='total_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='merge' type-id='58c2ecf2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='checkpoint' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='checkpoint_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='tally' type-id='f9feef68' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='progress' type-id='2d67b79e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='progress_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='feed' type-id='5e371ce6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='feed_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_primes_query' size-in-bits='640' is-struct='yes' visibility='default' id='9ade27b6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stop' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sum' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='kernel' type-id='69f0e4aa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='work_unit' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='list' type-id='7f3c3079' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='print' type-id='1298df24' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='memory_limit' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='shared_memory_limit' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_primes_total' size-in-bits='128' is-struct='yes' visibility='default' id='e6f3baa4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sum' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_progress' size-in-bits='512' is-struct='yes' visibility='default' id='bcd2fdbe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='total' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='done' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='resumed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='unfinished' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='waiting' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='workers' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='stopping' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_setup' size-in-bits='512' is-struct='yes' visibility='default' id='0882f1ae'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slots' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='min_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='max_chunk' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='chunk_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_supply' size-in-bits='320' is-struct='yes' visibility='default' id='847dae36'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='begin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='expected' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='finished' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_worker' size-in-bits='512' is-struct='yes' visibility='default' id='7e3fd01f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pool' type-id='7f6e201b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='kind' type-id='e9c56fb4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='model' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='uuid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='device' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='multiprocessors' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stream' type-id='075513f9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='gpusched_access' type-id='9f734b20' id='e6b852e4'/>
    <typedef-decl name='gpusched_array' type-id='9861296e' id='2557da03'/>
    <typedef-decl name='gpusched_chunk' type-id='bbabe12a' id='517f7247'/>
    <typedef-decl name='gpusched_chunk_fn' type-id='13747359' id='0c6c25cc'/>
    <typedef-decl name='gpusched_job' type-id='1cc1a414' id='03b29095'/>
    <typedef-decl name='gpusched_kind' type-id='4bd8a208' id='e9c56fb4'/>
    <typedef-decl name='gpusched_policy' type-id='de7a98e8' id='646282c4'/>
    <typedef-decl name='gpusched_pool' type-id='d15dca1b' id='4f9da4f0'/>
    <typedef-decl name='gpusched_primes_kernel' type-id='4dc89e1e' id='69f0e4aa'/>
    <typedef-decl name='gpusched_primes_query' type-id='9ade27b6' id='8d310451'/>
    <typedef-decl name='gpusched_primes_total' type-id='e6f3baa4' id='c301d563'/>
    <typedef-decl name='gpusched_progress' type-id='bcd2fdbe' id='ca3f813d'/>
    <typedef-decl name='gpusched_setup' type-id='0882f1ae' id='5fb86d0f'/>
    <typedef-decl name='gpusched_status' type-id='a5dfbe68' id='40ad688c'/>
    <typedef-decl name='gpusched_supply' type-id='847dae36' id='80866a79'/>
    <typedef-decl name='gpusched_worker' type-id='7e3fd01f' id='2bc90a1c'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <pointer-type-def type-id='20f43441' size-in-bits='64' id='075513f9'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='2557da03' const='yes' id='279891b3'/>
    <pointer-type-def type-id='279891b3' size-in-bits='64' id='ee2d33db'/>
    <qualified-type-def type-id='517f7247' const='yes' id='9a9f8eb7'/>
    <pointer-type-def type-id='9a9f8eb7' size-in-bits='64' id='062d8127'/>
    <qualified-type-def type-id='8d310451' const='yes' id='a2431581'/>
    <pointer-type-def type-id='a2431581' size-in-bits='64' id='1a9b1c31'/>
    <qualified-type-def type-id='ca3f813d' const='yes' id='7529534d'/>
    <pointer-type-def type-id='7529534d' size-in-bits='64' id='d70e4b25'/>
    <qualified-type-def type-id='2bc90a1c' const='yes' id='a851576c'/>
    <pointer-type-def type-id='a851576c' size-in-bits='64' id='3e0c6332'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='03b29095' size-in-bits='64' id='6f981e92'/>
    <pointer-type-def type-id='4f9da4f0' size-in-bits='64' id='7f6e201b'/>
    <pointer-type-def type-id='c301d563' size-in-bits='64' id='320b3f62'/>
    <pointer-type-def type-id='5fb86d0f' size-in-bits='64' id='5542e624'/>
    <pointer-type-def type-id='80866a79' size-in-bits='64' id='0e6d4c1c'/>
    <pointer-type-def type-id='706ca32a' size-in-bits='64' id='1298df24'/>
    <pointer-type-def type-id='25b2e58d' size-in-bits='64' id='13747359'/>
    <pointer-type-def type-id='de86965c' size-in-bits='64' id='5e371ce6'/>
    <pointer-type-def type-id='28c7cbe7' size-in-bits='64' id='b071353b'/>
    <pointer-type-def type-id='62713cd5' size-in-bits='64' id='7f3c3079'/>
    <pointer-type-def type-id='b6591a5e' size-in-bits='64' id='f9feef68'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='66383464' size-in-bits='64' id='2d67b79e'/>
    <pointer-type-def type-id='ecfa71f3' size-in-bits='64' id='a1175677'/>
    <pointer-type-def type-id='d3554da0' size-in-bits='64' id='58c2ecf2'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <class-decl name='CUstream_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='20f43441'/>
    <class-decl name='gpusched_pool' is-struct='yes' visibility='default' is-declaration-only='yes' id='d15dca1b'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='gpusched_primes_job' mangled-name='gpusched_primes_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_primes_job'>
      <parameter type-id='1a9b1c31' name='given'/>
      <parameter type-id='320b3f62' name='total'/>
      <parameter type-id='6f981e92' name='job'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_primes_job_free' mangled-name='gpusched_primes_job_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_primes_job_free'>
      <parameter type-id='6f981e92' name='job'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gpusched_primes_count' mangled-name='gpusched_primes_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_primes_count'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='9c313c2d' name='start'/>
      <parameter type-id='9c313c2d' name='stop'/>
      <parameter type-id='5d6479ae' name='count'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-type size-in-bits='64' id='706ca32a'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='25b2e58d'>
      <parameter type-id='062d8127'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='de86965c'>
      <parameter type-id='d70e4b25'/>
      <parameter type-id='0e6d4c1c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='28c7cbe7'>
      <parameter type-id='3e0c6332'/>
      <parameter type-id='5542e624'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='62713cd5'>
      <parameter type-id='713a56f5'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b6591a5e'>
      <parameter type-id='062d8127'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='66383464'>
      <parameter type-id='d70e4b25'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ecfa71f3'>
      <parameter type-id='3e0c6332'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d3554da0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
