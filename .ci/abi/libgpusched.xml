<abi-corpus version='2.1' soname='libgpusched.so.1'>
  <elf-function-symbols>
    <elf-symbol name='gpusched_cancel' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_card_fact' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_cuda_function' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_diagnose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_diagnosis_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_each' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_expand_devices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_fail' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_health_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_health_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_inventory_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_inventory_take' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_last_error' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_policy_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_policy_parse' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_pool_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_pool_notice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_pool_open' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_pool_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_pool_worker' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_report_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_report_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_split' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_sum_f64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_sum_u64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gpusched_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='libsched/device/cuda_driver.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <typedef-decl name='gpusched_function' type-id='953b12f8' id='00e1b456'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='gpusched_cuda_function' mangled-name='gpusched_cuda_function' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_cuda_function'>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='00e1b456'/>
    </function-decl>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/device/cuda_inventory.c' language='LANG_C11'>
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
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='gpusched_card' size-in-bits='640' is-struct='yes' visibility='default' id='2c2e1d87'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='device' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='model' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='uuid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='memory_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='capability_major' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='capability_minor' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='multiprocessors' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='numa_node' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='peer_access' type-id='6d60f45d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='fact_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='facts' type-id='e1794529' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_fact' size-in-bits='128' is-struct='yes' visibility='default' id='a00e58e7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_inventory' size-in-bits='256' is-struct='yes' visibility='default' id='a7a43c47'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='driver_version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='driver_cuda' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='toolkit_cuda' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='card_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cards' type-id='ac572d29' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='gpusched_card' type-id='2c2e1d87' id='99137df8'/>
    <typedef-decl name='gpusched_fact' type-id='a00e58e7' id='3ecfa978'/>
    <typedef-decl name='gpusched_inventory' type-id='a7a43c47' id='0dfc7bd6'/>
    <typedef-decl name='gpusched_status' type-id='a5dfbe68' id='40ad688c'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='99137df8' const='yes' id='2b52dac8'/>
    <pointer-type-def type-id='2b52dac8' size-in-bits='64' id='156e91c6'/>
    <qualified-type-def type-id='156e91c6' const='yes' id='82c33bf9'/>
    <pointer-type-def type-id='82c33bf9' size-in-bits='64' id='ac572d29'/>
    <qualified-type-def type-id='3ecfa978' const='yes' id='eba9f2c8'/>
    <pointer-type-def type-id='eba9f2c8' size-in-bits='64' id='de8959c6'/>
    <qualified-type-def type-id='de8959c6' const='yes' id='5cc7c3f9'/>
    <pointer-type-def type-id='5cc7c3f9' size-in-bits='64' id='e1794529'/>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <pointer-type-def type-id='0dfc7bd6' size-in-bits='64' id='9ae19fdf'/>
    <pointer-type-def type-id='9ae19fdf' size-in-bits='64' id='c62eceaf'/>
    <function-decl name='gpusched_inventory_take' mangled-name='gpusched_inventory_take' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_inventory_take'>
      <parameter type-id='c62eceaf' name='inventory'/>
      <return type-id='40ad688c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/device/diagnosis.c' language='LANG_C11'>
    <enum-decl name='gpusched_severity' id='5ca69131'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_NOTE' value='0'/>
      <enumerator name='GPUSCHED_WARNING' value='1'/>
      <enumerator name='GPUSCHED_BLOCKER' value='2'/>
    </enum-decl>
    <class-decl name='gpusched_diagnosis' size-in-bits='128' is-struct='yes' visibility='default' id='c35ffad6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='usable_cards' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='finding_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='findings' type-id='18af9026' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_finding' size-in-bits='320' is-struct='yes' visibility='default' id='0481609e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='severity' type-id='50f5c74d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cause' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='evidence' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='remedy' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gpusched_diagnosis' type-id='c35ffad6' id='28d0960f'/>
    <typedef-decl name='gpusched_finding' type-id='0481609e' id='18dff8db'/>
    <typedef-decl name='gpusched_severity' type-id='5ca69131' id='50f5c74d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <qualified-type-def type-id='18dff8db' const='yes' id='3f4c7b2b'/>
    <pointer-type-def type-id='3f4c7b2b' size-in-bits='64' id='a665a293'/>
    <qualified-type-def type-id='a665a293' const='yes' id='49be5f28'/>
    <pointer-type-def type-id='49be5f28' size-in-bits='64' id='18af9026'/>
    <pointer-type-def type-id='28d0960f' size-in-bits='64' id='95bc458c'/>
    <pointer-type-def type-id='95bc458c' size-in-bits='64' id='5d61a452'/>
    <function-decl name='gpusched_diagnose' mangled-name='gpusched_diagnose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_diagnose'>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='5d61a452' name='diagnosis'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_diagnosis_free' mangled-name='gpusched_diagnosis_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_diagnosis_free'>
      <parameter type-id='95bc458c' name='diagnosis'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/device/error.c' language='LANG_C11'>
    <type-decl name='variadic parameter type' id='2c1145c5'/>
    <function-decl name='gpusched_last_error' mangled-name='gpusched_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_last_error'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gpusched_fail' mangled-name='gpusched_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_fail'>
      <parameter type-id='40ad688c' name='status'/>
      <parameter type-id='80f4b756' name='format'/>
      <parameter is-variadic='yes'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_version' mangled-name='gpusched_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_version'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/device/health.c' language='LANG_C11'>
    <class-decl name='gpusched_health' size-in-bits='1152' is-struct='yes' visibility='default' id='790fe867'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='lost' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='temperature_celsius' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='power_milliwatts' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='power_limit_milliwatts' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='clock_mhz' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max_clock_mhz' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='memory_clock_mhz' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='slowdowns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='ecc_corrected' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='ecc_uncorrected' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='remapped_rows' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='remap_pending' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='remap_failed' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='link_width' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='max_link_width' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='link_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='max_link_generation' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='link_replays' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gpusched_health' type-id='790fe867' id='c8ca7d08'/>
    <pointer-type-def type-id='c8ca7d08' size-in-bits='64' id='b00d124f'/>
    <pointer-type-def type-id='b00d124f' size-in-bits='64' id='8993f4ff'/>
    <function-decl name='gpusched_health_read' mangled-name='gpusched_health_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_health_read'>
      <parameter type-id='80f4b756' name='pci'/>
      <parameter type-id='8993f4ff' name='health'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_health_free' mangled-name='gpusched_health_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_health_free'>
      <parameter type-id='b00d124f' name='health'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/device/inventory.c' language='LANG_C11'>
    <function-decl name='gpusched_inventory_free' mangled-name='gpusched_inventory_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_inventory_free'>
      <parameter type-id='9ae19fdf' name='inventory'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gpusched_card_fact' mangled-name='gpusched_card_fact' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_card_fact'>
      <parameter type-id='156e91c6' name='card'/>
      <parameter type-id='80f4b756' name='name'/>
      <return type-id='9da381c4'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/run/policy.c' language='LANG_C11'>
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
    <typedef-decl name='gpusched_policy' type-id='de7a98e8' id='646282c4'/>
    <pointer-type-def type-id='646282c4' size-in-bits='64' id='cdc2567f'/>
    <function-decl name='gpusched_policy_name' mangled-name='gpusched_policy_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_policy_name'>
      <parameter type-id='646282c4' name='policy'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gpusched_policy_parse' mangled-name='gpusched_policy_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_policy_parse'>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='cdc2567f' name='policy'/>
      <return type-id='40ad688c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/run/pool.c' language='LANG_C11'>
    <enum-decl name='gpusched_kind' id='4bd8a208'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_CPU' value='0'/>
      <enumerator name='GPUSCHED_CUDA' value='1'/>
    </enum-decl>
    <class-decl name='gpusched_options' size-in-bits='256' is-struct='yes' visibility='default' id='18a20f1d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='devices' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='trace' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pin' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='95e97e5e' visibility='default'/>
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
    <typedef-decl name='gpusched_kind' type-id='4bd8a208' id='e9c56fb4'/>
    <typedef-decl name='gpusched_options' type-id='18a20f1d' id='8224ccec'/>
    <typedef-decl name='gpusched_pool' type-id='d15dca1b' id='4f9da4f0'/>
    <typedef-decl name='gpusched_worker' type-id='7e3fd01f' id='2bc90a1c'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <pointer-type-def type-id='20f43441' size-in-bits='64' id='075513f9'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <qualified-type-def type-id='8224ccec' const='yes' id='86711b5c'/>
    <pointer-type-def type-id='86711b5c' size-in-bits='64' id='1a0e3ac2'/>
    <qualified-type-def type-id='2bc90a1c' const='yes' id='a851576c'/>
    <pointer-type-def type-id='a851576c' size-in-bits='64' id='3e0c6332'/>
    <pointer-type-def type-id='4f9da4f0' size-in-bits='64' id='7f6e201b'/>
    <pointer-type-def type-id='7f6e201b' size-in-bits='64' id='cb5cad23'/>
    <class-decl name='CUstream_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='20f43441'/>
    <function-decl name='gpusched_expand_devices' mangled-name='gpusched_expand_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_expand_devices'>
      <parameter type-id='80f4b756' name='devices'/>
      <parameter type-id='9b23c9ad' name='expanded'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_pool_open' mangled-name='gpusched_pool_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_pool_open'>
      <parameter type-id='1a0e3ac2' name='given'/>
      <parameter type-id='cb5cad23' name='opened'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_pool_close' mangled-name='gpusched_pool_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_pool_close'>
      <parameter type-id='7f6e201b' name='pool'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gpusched_pool_size' mangled-name='gpusched_pool_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_pool_size'>
      <parameter type-id='7f6e201b' name='pool'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gpusched_pool_worker' mangled-name='gpusched_pool_worker' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_pool_worker'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='3e0c6332'/>
    </function-decl>
    <function-decl name='gpusched_pool_notice' mangled-name='gpusched_pool_notice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_pool_notice'>
      <parameter type-id='7f6e201b' name='pool'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gpusched_cancel' mangled-name='gpusched_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_cancel'>
      <parameter type-id='7f6e201b' name='pool'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <class-decl name='gpusched_pool' is-struct='yes' visibility='default' is-declaration-only='yes' id='d15dca1b'/>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/run/report.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='gpusched_outcome' id='ceb4b682'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_WORKER_OK' value='0'/>
      <enumerator name='GPUSCHED_WORKER_UNUSED' value='1'/>
      <enumerator name='GPUSCHED_WORKER_FAILED' value='2'/>
      <enumerator name='GPUSCHED_WORKER_LOST' value='3'/>
      <enumerator name='GPUSCHED_WORKER_HUNG' value='4'/>
    </enum-decl>
    <class-decl name='gpusched_report' size-in-bits='448' is-struct='yes' visibility='default' id='19f33ee3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='policy' type-id='646282c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='threads' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='chunks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='numbers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='resumed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='failed_workers' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='worker_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='workers' type-id='4fd6562a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gpusched_worker_report' size-in-bits='1472' is-struct='yes' visibility='default' id='58336ffa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='model' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='uuid' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pci' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='host' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='error' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='thread' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='kind' type-id='e9c56fb4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='outcome' type-id='0b6e7936' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='chunks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='numbers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='tally' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='retries' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='busy_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='idle_seconds' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='rate' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='timeline' type-id='b4ced8f2' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='gpusched_outcome' type-id='ceb4b682' id='0b6e7936'/>
    <typedef-decl name='gpusched_report' type-id='19f33ee3' id='b79c4418'/>
    <typedef-decl name='gpusched_worker_report' type-id='58336ffa' id='d7811177'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='512' id='b4ced8f2'>
      <subrange length='64' type-id='f0981eec' id='b10be967'/>
    </array-type-def>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <qualified-type-def type-id='d7811177' const='yes' id='9bb024c7'/>
    <pointer-type-def type-id='9bb024c7' size-in-bits='64' id='034a2117'/>
    <qualified-type-def type-id='034a2117' const='yes' id='79415344'/>
    <pointer-type-def type-id='79415344' size-in-bits='64' id='4fd6562a'/>
    <pointer-type-def type-id='b79c4418' size-in-bits='64' id='5f08d383'/>
    <function-decl name='gpusched_report_free' mangled-name='gpusched_report_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_report_free'>
      <parameter type-id='5f08d383' name='report'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/run/run.c' language='LANG_C11'>
    <enum-decl name='gpusched_access' id='9f734b20'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GPUSCHED_IN' value='1'/>
      <enumerator name='GPUSCHED_OUT' value='2'/>
      <enumerator name='GPUSCHED_INOUT' value='3'/>
      <enumerator name='GPUSCHED_WHOLE' value='4'/>
    </enum-decl>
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
    <typedef-decl name='gpusched_access' type-id='9f734b20' id='e6b852e4'/>
    <typedef-decl name='gpusched_array' type-id='9861296e' id='2557da03'/>
    <typedef-decl name='gpusched_chunk' type-id='bbabe12a' id='517f7247'/>
    <typedef-decl name='gpusched_chunk_fn' type-id='13747359' id='0c6c25cc'/>
    <typedef-decl name='gpusched_job' type-id='1cc1a414' id='03b29095'/>
    <typedef-decl name='gpusched_progress' type-id='bcd2fdbe' id='ca3f813d'/>
    <typedef-decl name='gpusched_setup' type-id='0882f1ae' id='5fb86d0f'/>
    <typedef-decl name='gpusched_supply' type-id='847dae36' id='80866a79'/>
    <qualified-type-def type-id='2557da03' const='yes' id='279891b3'/>
    <pointer-type-def type-id='279891b3' size-in-bits='64' id='ee2d33db'/>
    <qualified-type-def type-id='517f7247' const='yes' id='9a9f8eb7'/>
    <pointer-type-def type-id='9a9f8eb7' size-in-bits='64' id='062d8127'/>
    <qualified-type-def type-id='03b29095' const='yes' id='e376d065'/>
    <pointer-type-def type-id='e376d065' size-in-bits='64' id='6309ec5d'/>
    <qualified-type-def type-id='ca3f813d' const='yes' id='7529534d'/>
    <pointer-type-def type-id='7529534d' size-in-bits='64' id='d70e4b25'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='5f08d383' size-in-bits='64' id='43e5330b'/>
    <pointer-type-def type-id='5fb86d0f' size-in-bits='64' id='5542e624'/>
    <pointer-type-def type-id='80866a79' size-in-bits='64' id='0e6d4c1c'/>
    <pointer-type-def type-id='25b2e58d' size-in-bits='64' id='13747359'/>
    <pointer-type-def type-id='de86965c' size-in-bits='64' id='5e371ce6'/>
    <pointer-type-def type-id='28c7cbe7' size-in-bits='64' id='b071353b'/>
    <pointer-type-def type-id='b6591a5e' size-in-bits='64' id='f9feef68'/>
    <pointer-type-def type-id='66383464' size-in-bits='64' id='2d67b79e'/>
    <pointer-type-def type-id='ecfa71f3' size-in-bits='64' id='a1175677'/>
    <pointer-type-def type-id='d3554da0' size-in-bits='64' id='58c2ecf2'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <class-decl name='CUstream_st' is-struct='yes' visibility='default' is-declaration-only='yes' id='20f43442'/>
    <function-decl name='gpusched_run' mangled-name='gpusched_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_run'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='6309ec5d' name='job'/>
      <parameter type-id='43e5330b' name='report'/>
      <return type-id='40ad688c'/>
    </function-decl>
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
  <abi-instr address-size='64' path='libsched/run/shortcuts.c' language='LANG_C11'>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='15662f66' size-in-bits='64' id='b6579558'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='gpusched_sum_u64' mangled-name='gpusched_sum_u64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_sum_u64'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='9c313c2d' name='begin'/>
      <parameter type-id='9c313c2d' name='end'/>
      <parameter type-id='0c6c25cc' name='launch'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <parameter type-id='5d6479ae' name='answer'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_sum_f64' mangled-name='gpusched_sum_f64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_sum_f64'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='9c313c2d' name='begin'/>
      <parameter type-id='9c313c2d' name='end'/>
      <parameter type-id='0c6c25cc' name='launch'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <parameter type-id='7408d286' name='answer'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_each' mangled-name='gpusched_each' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_each'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='e9c56fb4' name='kind'/>
      <parameter type-id='b6579558' name='function'/>
      <parameter type-id='eaa32e2f' name='user'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-decl name='gpusched_split' mangled-name='gpusched_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_split'>
      <parameter type-id='7f6e201b' name='pool'/>
      <parameter type-id='6309ec5d' name='given'/>
      <parameter type-id='5d6479ae' name='borders'/>
      <return type-id='40ad688c'/>
    </function-decl>
    <function-type size-in-bits='64' id='15662f66'>
      <parameter type-id='3e0c6332'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='libsched/run/table.c' language='LANG_C11'>
    <qualified-type-def type-id='b79c4418' const='yes' id='e6773788'/>
    <pointer-type-def type-id='e6773788' size-in-bits='64' id='6fac9406'/>
    <function-decl name='gpusched_report_table' mangled-name='gpusched_report_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gpusched_report_table'>
      <parameter type-id='6fac9406' name='report'/>
      <parameter type-id='80f4b756' name='tally_heading'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
