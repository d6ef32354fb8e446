import { airflow } from './airflow/descriptor.js';
import { datadog } from './datadog/descriptor.js';
import { dbt } from './dbt/descriptor.js';
import { model } from './model/descriptor.js';
import { openLineage } from './openlineage/descriptor.js';
import { snowflake } from './snowflake/descriptor.js';

/** Every connector, in the order in which they are shown. Sync, doctor, coverage and masking read this list. */
export const CONNECTORS = [snowflake, airflow, openLineage, dbt, datadog, model];
