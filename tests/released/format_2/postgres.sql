SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.mentoring_enter_bill() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN LOCK TABLE entries IN ROW EXCLUSIVE MODE; 
INSERT INTO entries (
    session_id, kind, made_at, month, minutes, amount, currency, starts_at, topic,
    mentor_id, mentor, mentor_email, mentee_id, mentee, mentee_email
)
SELECT
    s.id, CASE WHEN OLD.billed_amount IS NULL THEN 'bill' WHEN NEW.billed_amount IS NULL THEN 'reversal' ELSE 'correction' END, CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END, 
CASE WHEN to_char(to_timestamp((CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END) / 1000000) AT TIME ZONE 'UTC', 'YYYY-MM') IN (SELECT month FROM closed_months) THEN (
    SELECT min(next_month) FROM closed_months
    WHERE month >= to_char(to_timestamp((CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END) / 1000000) AT TIME ZONE 'UTC', 'YYYY-MM') AND next_month NOT IN (SELECT month FROM closed_months)
) ELSE to_char(to_timestamp((CASE WHEN OLD.billed_amount IS NULL THEN NEW.billed_at ELSE coalesce(NEW.corrected_at, OLD.billed_at) END) / 1000000) AT TIME ZONE 'UTC', 'YYYY-MM') END
, coalesce(NEW.billed_minutes, 0) - coalesce(OLD.billed_minutes, 0), coalesce(NEW.billed_amount, 0) - coalesce(OLD.billed_amount, 0), s.currency, s.starts_at, s.topic,
    s.mentor_id, mentor.name, mentor.email, s.mentee_id, mentee.name, mentee.email
FROM sessions AS s
JOIN users AS mentor ON mentor.id = s.mentor_id
JOIN users AS mentee ON mentee.id = s.mentee_id
WHERE s.id = NEW.id
; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.closed_months (
    month text NOT NULL,
    next_month text NOT NULL,
    closed_at bigint NOT NULL
);
CREATE TABLE public.entries (
    id bigint NOT NULL,
    session_id bigint NOT NULL,
    kind text NOT NULL,
    month text NOT NULL,
    currency text NOT NULL,
    topic text NOT NULL,
    made_at bigint NOT NULL,
    starts_at bigint NOT NULL,
    amount bigint NOT NULL,
    minutes integer NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    mentor_id bigint NOT NULL,
    mentee_id bigint NOT NULL,
    mentor text NOT NULL,
    mentor_email text NOT NULL,
    mentee text NOT NULL,
    mentee_email text NOT NULL
);
CREATE SEQUENCE public.entries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.entries_id_seq OWNED BY public.entries.id;
CREATE TABLE public.forms (
    key text NOT NULL,
    outcome text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.mail_attempts (
    id bigint NOT NULL,
    message bigint NOT NULL,
    number integer NOT NULL,
    at bigint NOT NULL,
    outcome text NOT NULL,
    reply text NOT NULL,
    recipient text,
    theirs boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.mail_attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.mail_attempts_id_seq OWNED BY public.mail_attempts.id;
CREATE TABLE public.mail_flags (
    address text NOT NULL,
    reason text,
    since bigint NOT NULL
);
CREATE TABLE public.mail_messages (
    id bigint NOT NULL,
    key text NOT NULL,
    recipient text NOT NULL,
    template text NOT NULL,
    message_id text NOT NULL,
    topic text,
    priority integer NOT NULL,
    critical boolean NOT NULL,
    status text NOT NULL,
    reason text,
    dismissed boolean NOT NULL,
    attempts integer NOT NULL,
    queued_at bigint NOT NULL,
    retry_at bigint,
    expires_at bigint,
    sent_at bigint,
    has_secrets boolean NOT NULL,
    secrets json,
    body text,
    outdated text,
    forward_to text,
    pinned boolean DEFAULT false NOT NULL,
    overruled boolean DEFAULT false NOT NULL,
    urged boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.mail_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.mail_messages_id_seq OWNED BY public.mail_messages.id;
CREATE TABLE public.mail_moves (
    earlier text NOT NULL,
    present text NOT NULL
);
CREATE TABLE public.mail_restores (
    at bigint NOT NULL
);
CREATE TABLE public.mentoring_secrets (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.mentoring_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.operations (
    id bigint NOT NULL,
    at bigint NOT NULL,
    via text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    detail text NOT NULL,
    form text
);
CREATE SEQUENCE public.operations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.operations_id_seq OWNED BY public.operations.id;
CREATE TABLE public.report_schedules (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    report text NOT NULL,
    reported_until bigint NOT NULL
);
CREATE SEQUENCE public.report_schedules_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.report_schedules_id_seq OWNED BY public.report_schedules.id;
CREATE TABLE public.reported (
    report_key text NOT NULL,
    session_id bigint NOT NULL,
    report_id bigint NOT NULL
);
CREATE TABLE public.reports (
    id bigint NOT NULL,
    user_id bigint NOT NULL,
    schedule_id bigint,
    since bigint NOT NULL,
    until bigint NOT NULL,
    figures json NOT NULL,
    revision integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.reports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.reports_id_seq OWNED BY public.reports.id;
CREATE TABLE public.requests (
    id bigint NOT NULL,
    mentor_id bigint NOT NULL,
    mentee_id bigint NOT NULL,
    starts_at bigint NOT NULL,
    minutes integer NOT NULL,
    topic text NOT NULL,
    status text NOT NULL,
    created_at bigint NOT NULL,
    session_id bigint,
    hourly_rate bigint,
    currency text,
    revision integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.requests_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.requests_id_seq OWNED BY public.requests.id;
CREATE TABLE public.scheduler_alerts (
    id text NOT NULL,
    key text NOT NULL,
    summary text NOT NULL,
    advice text NOT NULL,
    critical boolean NOT NULL,
    started_at bigint NOT NULL,
    ended_at bigint,
    owed json NOT NULL,
    job text,
    run bigint
);
CREATE TABLE public.scheduler_compatibility (
    version_table text NOT NULL,
    revision text NOT NULL,
    oldest text NOT NULL
);
CREATE TABLE public.scheduler_exits (
    process text NOT NULL,
    host text NOT NULL,
    role text NOT NULL,
    started_at bigint NOT NULL,
    ended_at bigint NOT NULL,
    cause text NOT NULL
);
CREATE TABLE public.scheduler_heartbeats (
    id bigint NOT NULL,
    written_at bigint NOT NULL
);
CREATE SEQUENCE public.scheduler_heartbeats_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scheduler_heartbeats_id_seq OWNED BY public.scheduler_heartbeats.id;
CREATE TABLE public.scheduler_identity (
    id integer NOT NULL,
    database_id text NOT NULL,
    created_at bigint NOT NULL,
    watchdog_seen_at bigint,
    leap_from bigint,
    leap_to bigint,
    leap_confirmed_at bigint
);
CREATE TABLE public.scheduler_outages (
    id bigint NOT NULL,
    started_at bigint NOT NULL,
    ended_at bigint NOT NULL,
    cause text NOT NULL,
    notice_owed boolean NOT NULL
);
CREATE SEQUENCE public.scheduler_outages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scheduler_outages_id_seq OWNED BY public.scheduler_outages.id;
CREATE TABLE public.scheduler_processes (
    id text NOT NULL,
    host text NOT NULL,
    role text NOT NULL,
    pid integer NOT NULL,
    jobs json NOT NULL,
    lease double precision NOT NULL,
    renewals bigint NOT NULL,
    started_at bigint NOT NULL,
    renewed_at bigint NOT NULL,
    on_duty boolean,
    life_lock text,
    still double precision,
    still_at_renewal bigint
);
CREATE TABLE public.scheduler_runs (
    id bigint NOT NULL,
    schedule text NOT NULL,
    job text NOT NULL,
    status text NOT NULL,
    tick bigint NOT NULL,
    attempt integer NOT NULL,
    flag boolean,
    pooled boolean NOT NULL,
    manual boolean DEFAULT false NOT NULL,
    announced boolean DEFAULT false NOT NULL,
    last_tick bigint,
    start_at bigint,
    started_at bigint,
    duration_ms bigint,
    bad_rows integer DEFAULT 0 NOT NULL,
    process text,
    args text,
    metrics text,
    error text,
    stack text,
    ready_at bigint,
    first_id bigint,
    cancel_at bigint,
    called_off_at bigint,
    key text,
    lock_name text,
    progress text,
    requested boolean,
    unresolved boolean,
    failures integer,
    origin text DEFAULT 'schedule'::text NOT NULL
);
CREATE SEQUENCE public.scheduler_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scheduler_runs_id_seq OWNED BY public.scheduler_runs.id;
CREATE TABLE public.scheduler_schedules (
    key text NOT NULL,
    job text NOT NULL,
    cron text NOT NULL,
    timezone text NOT NULL,
    args text,
    pooled boolean NOT NULL,
    paused_at bigint,
    next_tick bigint NOT NULL,
    computed_at bigint NOT NULL,
    unreadable text,
    stretch_status text,
    stretch_start bigint,
    replay_until bigint,
    pruned_from bigint,
    pruned_through bigint,
    extras text,
    upcoming bigint,
    rescheduled boolean,
    since_run bigint
);
CREATE TABLE public.scheduler_sign_outs (
    digest text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.scheduler_tallies (
    job text NOT NULL,
    bucket bigint NOT NULL,
    status text NOT NULL,
    process text NOT NULL,
    runs bigint NOT NULL,
    duration_ms bigint NOT NULL,
    lateness_ms bigint NOT NULL
);
CREATE TABLE public.scheduler_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.sessions (
    id bigint NOT NULL,
    mentor_id bigint NOT NULL,
    mentee_id bigint NOT NULL,
    starts_at bigint NOT NULL,
    minutes integer NOT NULL,
    topic text NOT NULL,
    status text NOT NULL,
    created_at bigint NOT NULL,
    hourly_rate bigint NOT NULL,
    currency text NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    moved_at bigint,
    reminded_at bigint,
    started_at bigint,
    billed_at bigint,
    billed_minutes integer,
    billed_amount bigint,
    day_reminded_at bigint,
    corrected_at bigint,
    imported_start bigint,
    CONSTRAINT billed_once_completed CHECK (((status = 'completed'::text) = (billed_amount IS NOT NULL)))
);
CREATE SEQUENCE public.sessions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sessions_id_seq OWNED BY public.sessions.id;
CREATE TABLE public.throttles (
    key text NOT NULL,
    hits integer NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.tokens (
    id bigint NOT NULL,
    hash text NOT NULL,
    kind text NOT NULL,
    user_id bigint,
    email text,
    expires_at bigint NOT NULL
);
CREATE SEQUENCE public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tokens_id_seq OWNED BY public.tokens.id;
CREATE TABLE public.unreported (
    report_key text NOT NULL,
    session_id bigint NOT NULL
);
CREATE TABLE public.unreported_corrections (
    report_key text NOT NULL,
    entry_id bigint NOT NULL
);
CREATE TABLE public.users (
    id bigint NOT NULL,
    email text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    timezone text NOT NULL,
    hourly_rate bigint NOT NULL,
    currency text NOT NULL,
    meeting_url text,
    active boolean DEFAULT true NOT NULL,
    weekly_report boolean DEFAULT true NOT NULL,
    reported_until bigint,
    email_verified_at bigint,
    created_at bigint NOT NULL,
    password_hash text,
    monday_mail boolean DEFAULT true NOT NULL,
    reminders text DEFAULT 'hour'::text NOT NULL,
    erased_at bigint
);
CREATE SEQUENCE public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
ALTER TABLE ONLY public.entries ALTER COLUMN id SET DEFAULT nextval('public.entries_id_seq'::regclass);
ALTER TABLE ONLY public.mail_attempts ALTER COLUMN id SET DEFAULT nextval('public.mail_attempts_id_seq'::regclass);
ALTER TABLE ONLY public.mail_messages ALTER COLUMN id SET DEFAULT nextval('public.mail_messages_id_seq'::regclass);
ALTER TABLE ONLY public.operations ALTER COLUMN id SET DEFAULT nextval('public.operations_id_seq'::regclass);
ALTER TABLE ONLY public.report_schedules ALTER COLUMN id SET DEFAULT nextval('public.report_schedules_id_seq'::regclass);
ALTER TABLE ONLY public.reports ALTER COLUMN id SET DEFAULT nextval('public.reports_id_seq'::regclass);
ALTER TABLE ONLY public.requests ALTER COLUMN id SET DEFAULT nextval('public.requests_id_seq'::regclass);
ALTER TABLE ONLY public.scheduler_heartbeats ALTER COLUMN id SET DEFAULT nextval('public.scheduler_heartbeats_id_seq'::regclass);
ALTER TABLE ONLY public.scheduler_outages ALTER COLUMN id SET DEFAULT nextval('public.scheduler_outages_id_seq'::regclass);
ALTER TABLE ONLY public.scheduler_runs ALTER COLUMN id SET DEFAULT nextval('public.scheduler_runs_id_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN id SET DEFAULT nextval('public.sessions_id_seq'::regclass);
ALTER TABLE ONLY public.tokens ALTER COLUMN id SET DEFAULT nextval('public.tokens_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
INSERT INTO public.entries VALUES (1, 1, 'bill', '2026-01', 'HUF', 'Careers', 1767571200000000, 1767139200000000, 11250, 45, '', 4, 2, 'Mentor 4', 'mentor4@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (2, 2, 'bill', '2026-01', 'JPY', 'Careers', 1767571200000000, 1766966400000000, 5250, 45, '', 5, 2, 'Mentor 6', 'mentor6@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (3, 3, 'bill', '2026-01', 'KWD', 'Careers', 1767571200000000, 1766793600000000, 19125, 45, '', 6, 2, 'Mentor 8', 'mentor8@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (4, 4, 'bill', '2026-01', 'EUR', 'Careers', 1767571200000000, 1766707200000000, 7500, 50, '', 1, 2, 'Ada', 'ada@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (5, 5, 'bill', '2026-01', 'EUR', 'Careers', 1767225600000000, 1766275200000000, 9000, 60, '', 1, 2, 'Ada', 'ada@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (6, 5, 'correction', '2026-01', 'EUR', 'Careers', 1767575010000000, 1766275200000000, -2250, -15, 'It began late', 1, 2, 'Ada', 'ada@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (7, 2, 'correction', '2026-01', 'JPY', 'Careers', 1767575010000000, 1766966400000000, -250, 0, 'A slip', 5, 2, 'Mentor 6', 'mentor6@example.com', 'Bén', 'ben@example.com');
INSERT INTO public.entries VALUES (8, 11, 'bill', '2026-01', 'JPY', 'Careers', 1767575010000000, 1767575610000000, 117, 1, '', 5, 7, 'Mentor 6', 'mentor6@example.com', 'Mentee 12', 'mentee12@example.com');
INSERT INTO public.entries VALUES (9, 11, 'reversal', '2026-01', 'JPY', 'Careers', 1767575010000000, 1767575610000000, -117, -1, 'The session was reopened.', 5, 7, 'Mentor 6', 'mentor6@example.com', 'Mentee 12', 'mentee12@example.com');
INSERT INTO public.mail_attempts VALUES (1, 30, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (2, 2, 1, 1767571200000000, 'captured', '250 OK', 'captured@example.com', false);
INSERT INTO public.mail_attempts VALUES (3, 3, 1, 1767571200000000, 'unconfirmed', '250 OK', 'unconfirmed@example.com', false);
INSERT INTO public.mail_attempts VALUES (4, 4, 1, 1767571200000000, 'sent', '250 OK', 'sent@example.com', false);
INSERT INTO public.mail_attempts VALUES (5, 5, 1, 1767571200000000, 'failed', 'No', 'failed@example.com', false);
INSERT INTO public.mail_attempts VALUES (6, 6, 1, 1767571200000000, 'deferred', 'No', 'deferred@example.com', false);
INSERT INTO public.mail_attempts VALUES (7, 7, 1, 1767571200000000, 'bounced', 'No', 'bounced@example.com', false);
INSERT INTO public.mail_attempts VALUES (8, 8, 1, 1767571200000000, 'bounced', 'No', 'bounced@example.com', false);
INSERT INTO public.mail_attempts VALUES (9, 9, 1, 1767571200000000, 'bounced', 'No', 'bounced@example.com', false);
INSERT INTO public.mail_attempts VALUES (10, 11, 1, 1767571200000000, 'sent', '250 OK', 'mentor4@example.com', false);
INSERT INTO public.mail_attempts VALUES (11, 12, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (12, 13, 1, 1767571200000000, 'sent', '250 OK', 'mentor6@example.com', false);
INSERT INTO public.mail_attempts VALUES (13, 14, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (14, 15, 1, 1767571200000000, 'sent', '250 OK', 'mentor8@example.com', false);
INSERT INTO public.mail_attempts VALUES (15, 16, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (16, 17, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (17, 18, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (18, 19, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (19, 20, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (20, 21, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (21, 22, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (22, 23, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (23, 24, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (24, 26, 1, 1767571200000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (25, 27, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (26, 29, 1, 1767571200000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (27, 6, 2, 1767571260000000, 'deferred', 'No', 'deferred@example.com', false);
INSERT INTO public.mail_attempts VALUES (28, 6, 3, 1767571380000000, 'deferred', 'No', 'deferred@example.com', false);
INSERT INTO public.mail_attempts VALUES (29, 6, 4, 1767574350000000, 'deferred', 'No', 'deferred@example.com', false);
INSERT INTO public.mail_attempts VALUES (30, 32, 1, 1767574350000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (31, 6, 5, 1767574830000000, 'deferred', 'No', 'deferred@example.com', false);
INSERT INTO public.mail_attempts VALUES (32, 37, 1, 1767575010000000, 'sent', '250 OK', 'ada@example.com', false);
INSERT INTO public.mail_attempts VALUES (33, 38, 1, 1767575010000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (34, 39, 1, 1767575010000000, 'sent', '250 OK', 'mentor6@example.com', false);
INSERT INTO public.mail_attempts VALUES (35, 40, 1, 1767575010000000, 'sent', '250 OK', 'ben@example.com', false);
INSERT INTO public.mail_attempts VALUES (36, 41, 1, 1767575010000000, 'sent', '250 OK', 'mentor6@example.com', false);
INSERT INTO public.mail_attempts VALUES (37, 42, 1, 1767575010000000, 'sent', '250 OK', 'mentee12@example.com', false);
INSERT INTO public.mail_attempts VALUES (38, 45, 1, 1767575010000000, 'sent', '250 OK', 'mentor6@example.com', false);
INSERT INTO public.mail_attempts VALUES (39, 46, 1, 1767575010000000, 'sent', '250 OK', 'mentee12@example.com', false);
INSERT INTO public.mail_attempts VALUES (40, 47, 1, 1767575010000000, 'sent', '250 OK', 'mentor6@example.com', false);
INSERT INTO public.mail_attempts VALUES (41, 48, 1, 1767575010000000, 'sent', '250 OK', 'mentee12@example.com', false);
INSERT INTO public.mail_flags VALUES ('bounced@example.com', 'three bounces in a row', 1767571200000000);
INSERT INTO public.mail_messages VALUES (1, 'held-0', 'held@example.com', 'test', '<d14958ca66804c198cb63a21bb6ff173@localhost>', NULL, 1, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (10, 'dropped-0', 'dropped@example.com', 'test', '<f812650f8e2e4f4081fe2dc4499568e8@localhost>', NULL, 1, false, 'dropped', 'It expired before it could be sent.', false, 0, 1767571200000000, NULL, 1767571200000000, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (2, 'captured-0', 'captured@example.com', 'test', '<e1e463377ab34f1389b37b5ac66b1449@localhost>', NULL, 1, false, 'captured', '250 OK', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (3, 'unconfirmed-1', 'unconfirmed@example.com', 'test', '<a287dacf9168428f96c1cf9e75e412b2@localhost>', NULL, 1, false, 'unconfirmed', '250 OK', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (4, 'sent-2', 'sent@example.com', 'test', '<a1d40c85d3454d5c9b3599da18a7df36@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (7, 'bounced-5', 'bounced@example.com', 'test', '<74453ea6e4cc4d868f606c1ccbe8e8b1@localhost>', NULL, 1, false, 'bounced', 'No', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (8, 'bounced-6', 'bounced@example.com', 'test', '<c62542cde14e49f0b9e87cf771924313@localhost>', NULL, 1, false, 'bounced', 'No', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (9, 'bounced-7', 'bounced@example.com', 'test', '<03c5654fc88d47afbef3bf13c8febe35@localhost>', NULL, 1, false, 'bounced', 'No', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (12, 'session_receipt:1:1:2', 'ben@example.com', 'session_receipt', '<3553e77888b844a09433f1daa53f701d@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 1, "mentor_id": 4, "mentee_id": 2, "starts_at": {"$instant": "2025-12-31T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 15000, "currency": "HUF", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 11250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 4", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 1, "session_id": 1, "mentor_id": 4, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 11250, "currency": "HUF", "reason": "", "currency_exponent": 0}, "price": 15000, "other": "Mentor 4", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (13, 'session_receipt:2:2:5', 'mentor6@example.com', 'session_receipt', '<962014fb130c42a186cad9c676a15d52@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 2, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 5250, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (14, 'session_receipt:2:2:2', 'ben@example.com', 'session_receipt', '<b4633fdb826447d9829298522fe5d286@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 2, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 5250, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (6, 'deferred-4', 'deferred@example.com', 'test', '<227f007588dc4d6dbd1425966efe4549@localhost>', NULL, 1, false, 'queued', 'No', false, 5, 1767571200000000, 1767575730000000, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (5, 'failed-3', 'failed@example.com', 'test', '<45961c379e1d4c9b9d661f52e8566a92@localhost>', NULL, 1, false, 'failed', 'No', true, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (15, 'session_receipt:3:3:6', 'mentor8@example.com', 'session_receipt', '<25b8379dd5e04209a813d3eaa24c0e4f@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 3, "mentor_id": 6, "mentee_id": 2, "starts_at": {"$instant": "2025-12-27T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 25500, "currency": "KWD", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 19125, "corrected_at": null, "currency_exponent": 3, "mentor": "Mentor 8", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 3, "session_id": 3, "mentor_id": 6, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 19125, "currency": "KWD", "reason": "", "currency_exponent": 3}, "price": 25500, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 8", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (26, 'session_confirmed:10:0:1', 'ada@example.com', 'session_confirmed', '<a6535c9b31b24a98af042a43839e21c5@localhost>', 'session-10', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 10, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/10", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (32, 'request_expired:1:2', 'ben@example.com', 'request_expired', '<c2fafe3b6f364cc18c22a36c9234ac69@localhost>', 'request-1', 1, false, 'sent', '250 OK', false, 1, 1767574290000000, NULL, NULL, 1767574350000000, false, NULL, '{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 15, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "expired", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 2250, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (33, 'weekly-1:2026-01-02T06:01:00+00:00:1', 'ada@example.com', 'weekly_report', '<b590a3aa343c427eaca4a411e54695d3@localhost>', 'weekly-1', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 1, "billed_minutes": 60, "amounts": {"EUR": 9000}, "new_people": 1, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [{"starts_at": {"$instant": "2026-01-05T03:00:00+00:00"}, "minutes": 60, "topic": "Careers", "other": "B\u00e9n"}], "corrections": [], "unattended": [{"starts_at": {"$instant": "2026-01-04T19:00:00+00:00"}, "minutes": 60, "topic": "Careers", "other": "B\u00e9n"}]}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzEsbnVsbF0.0it1IDXpmNCEaQmdpye0vl650FI", "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (34, 'weekly-4:2026-01-02T06:01:00+00:00:4', 'mentor4@example.com', 'weekly_report', '<3d6b7a73eca844e59d27300318046716@localhost>', 'weekly-4', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [], "corrections": [], "unattended": []}, "name": "Mentor 4", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzQsbnVsbF0.BpX9Q2Gvq9h61S6QI3rLSTwtKXI", "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (35, 'weekly-5:2026-01-02T06:01:00+00:00:5', 'mentor6@example.com', 'weekly_report', '<b26c43f403804b64840a1c54b5fff73c@localhost>', 'weekly-5', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [], "corrections": [], "unattended": []}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzUsbnVsbF0.3pg6Y-hzuUu5g4p4kXnqFHDVnvg", "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (36, 'weekly-6:2026-01-02T06:01:00+00:00:6', 'mentor8@example.com', 'weekly_report', '<43c9618382414695bf71ca7ade5f0c79@localhost>', 'weekly-6', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [], "corrections": [], "unattended": []}, "name": "Mentor 8", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzYsbnVsbF0.e_uI_IooL4MNUiJrdloOF_3u7Nc", "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (18, 'session_receipt:4:4:2', 'ben@example.com', 'session_receipt', '<1bcf08157e774bcbb0f81d83c2a60ff7@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-26T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:10:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 50, "billed_amount": 7500, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 4, "session_id": 4, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 50, "amount": 7500, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (19, 'session_receipt:5:5:1', 'ada@example.com', 'session_receipt', '<848636f7bbdc4620882fc135211ded8e@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767225600000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 60, "billed_amount": 9000, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 5, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "month": "2026-01", "minutes": 60, "amount": 9000, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (20, 'session_receipt:5:5:2', 'ben@example.com', 'session_receipt', '<15bcddcce43a47b88ba3fe0cfb6029d9@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767225600000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 60, "billed_amount": 9000, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 5, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "month": "2026-01", "minutes": 60, "amount": 9000, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (21, 'session_cancelled:8:1:1', 'ada@example.com', 'session_cancelled', '<d1cfe660e8fb422388b4385a05b7388b@localhost>', 'session-8', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 8, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/8", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (22, 'session_cancelled:8:1:2', 'ben@example.com', 'session_cancelled', '<a26d0e4d0e794f028aadf73122698898@localhost>', 'session-8', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 8, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/8", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (24, 'request_received:2:1', 'ada@example.com', 'request_received', '<758686ecd4954970a8bc7cb0c89bf939@localhost>', 'request-2', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 2, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-09T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (28, 'request_received:4:1', 'ada@example.com', 'request_received', '<4658a55d94f14c60a5d50b634491da12@localhost>', 'request-4', 1, false, 'dropped', 'the request was declined', true, 0, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', 'the request was declined', NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (30, 'magic_link:f4c9402d65d14dd49e1279ad0bb17c3a', 'ada@example.com', 'magic_link', '<a543afbd65ae42b0be33e1939e35b061@localhost>', NULL, 0, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, 1767572100000000, 1767571200000000, true, NULL, '{"data": {"new": false, "bound": false, "minutes": 15, "days": 0, "link": "[hidden]"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (23, 'request_received:1:1', 'ada@example.com', 'request_received', '<8955198b3bcf4915a3d6630ec693d3a8@localhost>', 'request-1', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 15, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 2250, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', 'the request has expired', NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (25, 'request_received:3:1', 'ada@example.com', 'request_received', '<e16bf099b1ad419ca2f523eca7cebe0c@localhost>', 'request-3', 1, false, 'dropped', 'the request was accepted', true, 0, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {"id": 3, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', 'the request was accepted', NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (49, 'sending-0', 'sending@example.com', 'test', '<c635a1cbf9104b47b80dd3bfd4dc8d05@localhost>', NULL, 1, false, 'sending', NULL, false, 1, 1767575071000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (31, 'session_unattended:6:0:1', 'ada@example.com', 'session_unattended', '<a42403cbd1cf484cba0d20255483c6d0@localhost>', 'session-6', 1, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {"id": 6, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-04T19:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (11, 'session_receipt:1:1:4', 'mentor4@example.com', 'session_receipt', '<8aec0563922c4e76a9cfc8220797e37e@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 1, "mentor_id": 4, "mentee_id": 2, "starts_at": {"$instant": "2025-12-31T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 15000, "currency": "HUF", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 11250, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 4", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 1, "session_id": 1, "mentor_id": 4, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 11250, "currency": "HUF", "reason": "", "currency_exponent": 0}, "price": 15000, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 4", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (16, 'session_receipt:3:3:2', 'ben@example.com', 'session_receipt', '<5a58c6f4e2ce4cb69ef3dcd0839d43fe@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 3, "mentor_id": 6, "mentee_id": 2, "starts_at": {"$instant": "2025-12-27T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 25500, "currency": "KWD", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 19125, "corrected_at": null, "currency_exponent": 3, "mentor": "Mentor 8", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 3, "session_id": 3, "mentor_id": 6, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 45, "amount": 19125, "currency": "KWD", "reason": "", "currency_exponent": 3}, "price": 25500, "other": "Mentor 8", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (17, 'session_receipt:4:4:1', 'ada@example.com', 'session_receipt', '<09e5da612ed340f3bd3b98fb3da8ac57@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-26T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:10:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 50, "billed_amount": 7500, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 4, "session_id": 4, "mentor_id": 1, "mentee_id": 2, "kind": "bill", "made_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "month": "2026-01", "minutes": 50, "amount": 7500, "currency": "EUR", "reason": "", "currency_exponent": 2}, "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (27, 'session_confirmed:10:0:2', 'ben@example.com', 'session_confirmed', '<551bab13f70546c9ae96323b53106625@localhost>', 'session-10', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 10, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": null, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/10", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (29, 'request_declined:4:2', 'ben@example.com', 'request_declined', '<5b54a71a728448889b3f5f828c5cab45@localhost>', 'request-4', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "declined", "session_id": null, "hourly_rate": 9000, "currency": "EUR", "revision": 0, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (38, 'session_corrected:5:6:2', 'ben@example.com', 'session_corrected', '<4e4603030c4e456f857d414b75f74bde@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 6750, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 6, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -15, "amount": -2250, "currency": "EUR", "reason": "It began late", "currency_exponent": 2}, "price": 9000, "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (41, 'session_receipt:11:8:5', 'mentor6@example.com', 'session_receipt', '<7ef0493cf7ad4757b357e0b1e300c31c@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_minutes": 1, "billed_amount": 117, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 8, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "bill", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 1, "amount": 117, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (42, 'session_receipt:11:8:7', 'mentee12@example.com', 'session_receipt', '<bb2f36ae99764f838e87015cd15f402b@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "billed_minutes": 1, "billed_amount": 117, "corrected_at": null, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 8, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "bill", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 1, "amount": 117, "currency": "JPY", "reason": "", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (39, 'session_corrected:2:7:5', 'mentor6@example.com', 'session_corrected', '<64152fabd3854d27b45689147bc2ab7d@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5000, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 7, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 0, "amount": -250, "currency": "JPY", "reason": "A slip", "currency_exponent": 0}, "price": 7000, "other": "B\u00e9n", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (43, 'session_reopened:11:1:5', 'mentor6@example.com', 'session_reopened', '<0a6dd57d26eb49229497cdb379a85100@localhost>', 'session-11', 1, false, 'dropped', 'the session was cancelled', true, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 1, "cancelled": false}}', 'the session was cancelled', NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (44, 'session_reopened:11:1:7', 'mentee12@example.com', 'session_reopened', '<39134d8e5f6d4beaa4765c74bf24c375@localhost>', 'session-11', 1, false, 'dropped', 'the session was cancelled', true, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 1, "cancelled": false}}', 'the session was cancelled', NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (37, 'session_corrected:5:6:1', 'ada@example.com', 'session_corrected', '<24b39b0ffa9042808e6916a655f6a991@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2025-12-21T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "status": "completed", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2025-12-31T23:00:00+00:00"}, "billed_at": {"$instant": "2026-01-01T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 6750, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 2, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "entry": {"id": 6, "session_id": 5, "mentor_id": 1, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -15, "amount": -2250, "currency": "EUR", "reason": "It began late", "currency_exponent": 2}, "price": 9000, "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (40, 'session_corrected:2:7:2', 'ben@example.com', 'session_corrected', '<07297328864d4a98a9c4430640dc1e6e@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 2, "mentor_id": 5, "mentee_id": 2, "starts_at": {"$instant": "2025-12-29T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "completed", "hourly_rate": 7000, "currency": "JPY", "revision": 0, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": {"$instant": "2026-01-04T23:15:00+00:00"}, "billed_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "billed_minutes": 45, "billed_amount": 5000, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "B\u00e9n", "meeting_url": null, "entry": {"id": 7, "session_id": 2, "mentor_id": 5, "mentee_id": 2, "kind": "correction", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": 0, "amount": -250, "currency": "JPY", "reason": "A slip", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (46, 'session_corrected:11:9:7', 'mentee12@example.com', 'session_corrected', '<a5e5b591da37459a85cc41890f5166da@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 9, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "reversal", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -1, "amount": -117, "currency": "JPY", "reason": "The session was reopened.", "currency_exponent": 0}, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (50, 'queued-0', 'queued@example.com', 'test', '<b79a005a6eb842e6b48c1269ee86924d@localhost>', NULL, 1, false, 'queued', NULL, false, 0, 1767575071000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (47, 'session_cancelled:11:2:5', 'mentor6@example.com', 'session_cancelled', '<0d2d3cd12c8f402da4c4ac8771752bf8@localhost>', 'session-11', 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "cancelled", "hourly_rate": 7000, "currency": "JPY", "revision": 2, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 2, "cancelled": true}}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (48, 'session_cancelled:11:2:7', 'mentee12@example.com', 'session_cancelled', '<a8ee72c0406e4a81a2018df810397016@localhost>', 'session-11', 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "cancelled", "hourly_rate": 7000, "currency": "JPY", "revision": 2, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "price": 7000, "other": "Mentor 6", "role": "mentee"}, "name": "Mentee 12", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/11", "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "ends_at": {"$instant": "2026-01-05T02:13:30+00:00"}, "summary": "Careers: Mentor 6 and Mentee 12", "url": null, "sequence": 2, "cancelled": true}}', NULL, NULL, false, false, false);
INSERT INTO public.mail_messages VALUES (45, 'session_corrected:11:9:5', 'mentor6@example.com', 'session_corrected', '<1b1c7648a96e4b5e8b50697067f65df4@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767575010000000, NULL, NULL, 1767575010000000, false, NULL, '{"data": {"id": 11, "mentor_id": 5, "mentee_id": 7, "starts_at": {"$instant": "2026-01-05T01:13:30+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "status": "scheduled", "hourly_rate": 7000, "currency": "JPY", "revision": 1, "moved_at": null, "reminded_at": null, "day_reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "corrected_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "currency_exponent": 0, "mentor": "Mentor 6", "mentee": "Mentee 12", "meeting_url": null, "entry": {"id": 9, "session_id": 11, "mentor_id": 5, "mentee_id": 7, "kind": "reversal", "made_at": {"$instant": "2026-01-05T01:03:30+00:00"}, "month": "2026-01", "minutes": -1, "amount": -117, "currency": "JPY", "reason": "The session was reopened.", "currency_exponent": 0}, "price": 7000, "other": "Mentee 12", "role": "mentor"}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}', NULL, NULL, false, false, false);
INSERT INTO public.mail_restores VALUES (1767571200000000);
INSERT INTO public.mentoring_secrets VALUES ('admin_token', 'd523ea02fdca9eaeedca88d458cda9cd67dca35d7e5a4df9');
INSERT INTO public.mentoring_secrets VALUES ('watchdog_token', '1a03f15c2dd7b9ed82ea6ee3eadc7fe552039e95c30b4c7f');
INSERT INTO public.mentoring_secrets VALUES ('secret_key', '06b183ab37add55f7679cfff61791021acf04f9c38e02e8f');
INSERT INTO public.mentoring_version VALUES ('0008');
INSERT INTO public.operations VALUES (1, 1767571200000000, 'api', 'member.create', 'member 1', 'email, name, role=mentor, hourly_rate=90.00 EUR, currency=EUR, meeting_url', NULL);
INSERT INTO public.operations VALUES (2, 1767571200000000, 'api', 'member.create', 'member 2', 'email, name, role=mentee, timezone', NULL);
INSERT INTO public.operations VALUES (3, 1767571200000000, 'api', 'member.create', 'member 3', 'email, name, role=mentee', NULL);
INSERT INTO public.operations VALUES (4, 1767571200000000, 'api', 'member.update', 'member 3', 'active=False', NULL);
INSERT INTO public.operations VALUES (5, 1767571200000000, 'api', 'member.create', 'member 4', 'email, name, role=mentor, hourly_rate=15000 HUF, currency=HUF', NULL);
INSERT INTO public.operations VALUES (6, 1767571200000000, 'api', 'session.book', 'session 1', 'mentor_id=4, mentee_id=2, starts_at=2025-12-31T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (7, 1767568500000000, 'api', 'session.start', 'session 1', '', NULL);
INSERT INTO public.operations VALUES (8, 1767571200000000, 'api', 'session.end', 'session 1', '', NULL);
INSERT INTO public.operations VALUES (9, 1767571200000000, 'api', 'member.create', 'member 5', 'email, name, role=mentor, hourly_rate=7000 JPY, currency=JPY', NULL);
INSERT INTO public.operations VALUES (10, 1767571200000000, 'api', 'session.book', 'session 2', 'mentor_id=5, mentee_id=2, starts_at=2025-12-29T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (11, 1767568500000000, 'api', 'session.start', 'session 2', '', NULL);
INSERT INTO public.operations VALUES (12, 1767571200000000, 'api', 'session.end', 'session 2', '', NULL);
INSERT INTO public.operations VALUES (13, 1767571200000000, 'api', 'member.create', 'member 6', 'email, name, role=mentor, hourly_rate=25.500 KWD, currency=KWD', NULL);
INSERT INTO public.operations VALUES (14, 1767571200000000, 'api', 'session.book', 'session 3', 'mentor_id=6, mentee_id=2, starts_at=2025-12-27T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (15, 1767568500000000, 'api', 'session.start', 'session 3', '', NULL);
INSERT INTO public.operations VALUES (16, 1767571200000000, 'api', 'session.end', 'session 3', '', NULL);
INSERT INTO public.operations VALUES (17, 1767571200000000, 'api', 'session.book', 'session 4', 'mentor_id=1, mentee_id=2, starts_at=2025-12-26T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (18, 1767568200000000, 'api', 'session.start', 'session 4', '', NULL);
INSERT INTO public.operations VALUES (19, 1767571200000000, 'api', 'session.end', 'session 4', '', NULL);
INSERT INTO public.operations VALUES (20, 1767225600000000, 'api', 'session.book', 'session 5', 'mentor_id=1, mentee_id=2, starts_at=2025-12-21T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (21, 1767222000000000, 'api', 'session.start', 'session 5', '', NULL);
INSERT INTO public.operations VALUES (22, 1767225600000000, 'api', 'session.end', 'session 5', '', NULL);
INSERT INTO public.operations VALUES (23, 1767571200000000, 'api', 'session.book', 'session 6', 'mentor_id=1, mentee_id=2, starts_at=2026-01-04T19:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (24, 1767571200000000, 'api', 'session.book', 'session 7', 'mentor_id=1, mentee_id=2, starts_at=2026-01-05T03:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (25, 1767571200000000, 'api', 'session.book', 'session 8', 'mentor_id=1, mentee_id=2, starts_at=2026-01-07T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (26, 1767571200000000, 'api', 'session.cancel', 'session 8', '', NULL);
INSERT INTO public.operations VALUES (27, 1767571200000000, 'api', 'session.book', 'session 9', 'mentor_id=1, mentee_id=2, starts_at=2026-01-05T00:30:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (28, 1767571200000000, 'api', 'session.start', 'session 9', '', NULL);
INSERT INTO public.operations VALUES (29, 1767571200000000, 'api', 'request.create', 'request 1', 'mentor_id=1, mentee_id=2, starts_at=2026-01-05T00:05:00Z, minutes=15, topic', NULL);
INSERT INTO public.operations VALUES (30, 1767571200000000, 'api', 'request.create', 'request 2', 'mentor_id=1, mentee_id=2, starts_at=2026-01-09T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (31, 1767571200000000, 'api', 'request.create', 'request 3', 'mentor_id=1, mentee_id=2, starts_at=2026-01-10T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (32, 1767571200000000, 'api', 'request.accept', 'request 3', '', NULL);
INSERT INTO public.operations VALUES (33, 1767571200000000, 'api', 'request.create', 'request 4', 'mentor_id=1, mentee_id=2, starts_at=2026-01-11T00:00:00Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (34, 1767571200000000, 'api', 'request.decline', 'request 4', '', NULL);
INSERT INTO public.operations VALUES (35, 1767571200000000, 'api', 'schedule.create', 'schedule 1', 'user_id=1, report=summary, cron=0 6 * * MON, timezone', NULL);
INSERT INTO public.operations VALUES (36, 1767571200000000, 'api', 'schedule.create', 'schedule 2', 'user_id=1, report=upcoming_sessions, cron=0 7 * * *, enabled=False', NULL);
INSERT INTO public.operations VALUES (37, 1767575010000000, 'api', 'session.correct', 'session 5', 'billed_minutes=45, reason', NULL);
INSERT INTO public.operations VALUES (38, 1767575010000000, 'api', 'session.correct', 'session 2', 'billed_amount=5000 JPY, reason', NULL);
INSERT INTO public.operations VALUES (39, 1767575010000000, 'api', 'member.create', 'member 7', 'email, name, role=mentee', NULL);
INSERT INTO public.operations VALUES (40, 1767575010000000, 'api', 'session.book', 'session 11', 'mentor_id=5, mentee_id=7, starts_at=2026-01-05T01:13:30Z, minutes=60, topic', NULL);
INSERT INTO public.operations VALUES (41, 1767575010000000, 'api', 'session.start', 'session 11', '', NULL);
INSERT INTO public.operations VALUES (42, 1767575010000000, 'api', 'session.end', 'session 11', '', NULL);
INSERT INTO public.operations VALUES (43, 1767575010000000, 'api', 'session.reopen', 'session 11', '', NULL);
INSERT INTO public.operations VALUES (44, 1767575010000000, 'api', 'session.cancel', 'session 11', '', NULL);
INSERT INTO public.report_schedules VALUES (1, 1, 'summary', 1767571200000000);
INSERT INTO public.report_schedules VALUES (2, 1, 'upcoming_sessions', 1767571200000000);
INSERT INTO public.reported VALUES ('weekly-1', 5, 1);
INSERT INTO public.reports VALUES (1, 1, NULL, 1766728860000000, 1767333660000000, '{"completed": 1, "billed_minutes": 60, "amounts": {"EUR": 9000}, "new_people": 1}', 0);
INSERT INTO public.requests VALUES (2, 1, 2, 1767916800000000, 60, 'Careers', 'pending', 1767571200000000, NULL, 9000, 'EUR', 0);
INSERT INTO public.requests VALUES (3, 1, 2, 1768003200000000, 60, 'Careers', 'accepted', 1767571200000000, 10, 9000, 'EUR', 0);
INSERT INTO public.requests VALUES (4, 1, 2, 1768089600000000, 60, 'Careers', 'declined', 1767571200000000, NULL, 9000, 'EUR', 0);
INSERT INTO public.requests VALUES (1, 1, 2, 1767571500000000, 15, 'Careers', 'expired', 1767571200000000, NULL, 9000, 'EUR', 0);
INSERT INTO public.scheduler_alerts VALUES ('89ec908d24184a15a4b0bbd396e3a1c3', 'outage:1', 'Outage of 40 minutes, from 2026-01-04 00:25 to 01:05 UTC. The server was stopped cleanly. No mail expired. Missed ticks: heartbeat (2), monday-mail (2), pruned (3), session-reminders (2).', 'Its page in the dashboard, outages/1, lists what was lost and can run the gaps.', false, 1767486300000000, 1767488700000000, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('72f9b4c39d8d43c2b84e8f7ce3234484', 'mail-expired', '1 message expired unsent.', 'Open the mail log, read the reason, and resend or dismiss each.', false, 1767571200000000, NULL, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('4b6a9113e16e48129a617ca9815c4e58', 'mail-restored', '2 messages held after a restore may have been sent already.', 'Compare with your provider''s log, then release or discard held mail in the mail log.', false, 1767571200000000, NULL, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('d500c6fed11541cf9122901ebf98f4c6', 'mail-unconfirmed', '1 message may or may not have arrived.', 'Look for each in your provider''s log by recipient and time, since some replace our Message-ID. Then resend or dismiss it in the mail log.', false, 1767571200000000, NULL, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('8fbd4afee10747cba1c4ee77443cc086', 'outage:2', 'Outage of 22 hours, from 2026-01-04 01:35 to 2026-01-05 00:00 UTC. The server was stopped cleanly. 1 mail expired unsent. Missed ticks: auto-end-sessions (44), expire-requests (1 or more), heartbeat (89), monday-mail (88), session-reminders (89).', 'Its page in the dashboard, outages/2, lists what was lost and can run the gaps.', false, 1767490500000000, 1767571200000000, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('c6ae2b4e00a048f0a91c47c437257a62', 'job-paused:purge-tokens', 'purge-tokens has been paused since 2026-01-05 00:00 UTC.', 'Resume it. Its ticks are passed over until then.', false, 1767574980000000, NULL, '{}', 'purge-tokens', NULL);
INSERT INTO public.scheduler_alerts VALUES ('473d9525c8234db3bd63e65a3320cb65', 'runs-failed:once', '1 one-off or backfilled run(s) of once failed for good, last run 76: ValueError: no', 'Fix the cause, then retry or dismiss each.', false, 1767574980000000, NULL, '{}', 'once', 76);
INSERT INTO public.scheduler_alerts VALUES ('c0bfdd2d202d450397e1353c0fb40bac', 'mail-late', '1 message waited over 15 minutes to be sent. The last try got: No', 'Read the replies to queued mail in the mail log, and try the SMTP server with `mentoring check`.', false, 1767574980000000, NULL, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('96bf3b9951db43af9af7e76cb3c20d2f', 'outage:3', 'Outage of 45 minutes, from 2026-01-05 00:06 to 00:51 UTC. The server crashed, froze or was cut off: its lease ran out. No mail expired. Missed ticks: auto-end-sessions (1), expire-requests (1), heartbeat (2), monday-mail (2), once (1), session-reminders (2), work (26).', 'Its page in the dashboard, outages/3, lists what was lost and can run the gaps.', false, 1767571590000000, 1767574290000000, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('95f8324acaec4e5a965b84935da9d3bd', 'runs-failed:fills', '1 one-off or backfilled run(s) of fills failed for good, last run 109: ValueError: no data for that hour', 'Fix the cause, then retry or dismiss each.', false, 1767575010000000, NULL, '{}', 'fills', 109);
INSERT INTO public.scheduler_alerts VALUES ('40ecdbbe414048128761dd502b0913da', 'mail-failed', '1 message could not be delivered.', 'Open the mail log, read the reason, and resend or dismiss each.', false, 1767571200000000, 1767575010000000, '{}', NULL, NULL);
INSERT INTO public.scheduler_alerts VALUES ('f509a16451cc4173ae308747dacafb74', 'job-stuck:stubborn', 'A run of stubborn that started at 2026-01-05 01:04 UTC has timed out or was cancelled, and will not stop.', 'Restart its process. Its ticks are skipped until then.', false, 1767575130000000, NULL, '{}', 'stubborn', 118);
INSERT INTO public.scheduler_compatibility VALUES ('mentoring_version', '0008', '0003');
INSERT INTO public.scheduler_compatibility VALUES ('scheduler_version', '0004', '0003');
INSERT INTO public.scheduler_exits VALUES ('24f98e15faf6', 'vm', 'server', 1767484800000000, 1767486300000000, 'stop');
INSERT INTO public.scheduler_exits VALUES ('253669fdf8cf', 'vm', 'server', 1767488700000000, 1767490500000000, 'stop');
INSERT INTO public.scheduler_exits VALUES ('d37a17ecdc12', 'vm', 'server', 1767571200000000, 1767571590000000, 'silence');
INSERT INTO public.scheduler_heartbeats VALUES (4, 1767490200000000);
INSERT INTO public.scheduler_heartbeats VALUES (5, 1767571200000000);
INSERT INTO public.scheduler_heartbeats VALUES (6, 1767574290000000);
INSERT INTO public.scheduler_heartbeats VALUES (7, 1767574800000000);
INSERT INTO public.scheduler_identity VALUES (1, '7b9313fa-c7c8-4f6a-b06d-ce87c34a2e00', 1767484800000000, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_outages VALUES (1, 1767486300000000, 1767488700000000, 'stop', false);
INSERT INTO public.scheduler_outages VALUES (2, 1767490500000000, 1767571200000000, 'stop', false);
INSERT INTO public.scheduler_outages VALUES (3, 1767571590000000, 1767574290000000, 'silence', false);
INSERT INTO public.scheduler_processes VALUES ('555b0120b234', 'vm', 'server', 11446, '{"auto-end-sessions": {"declared": true, "idempotent": true}, "expire-requests": {"declared": true, "idempotent": true}, "heartbeat": {"declared": true, "idempotent": true}, "monday-mail": {"declared": true, "idempotent": true}, "prune-history": {"declared": true, "idempotent": true}, "purge-tokens": {"declared": true, "idempotent": true}, "scheduled-report": {"declared": false, "idempotent": true}, "session-reminders": {"declared": true, "idempotent": true}, "weekly-reports": {"declared": true, "idempotent": true}, "work": {"declared": false, "idempotent": true}, "once": {"declared": false, "idempotent": false}, "again": {"declared": false, "idempotent": true}, "lines-up": {"declared": false, "idempotent": true}, "every-tick": {"declared": false, "idempotent": true}, "pruned": {"declared": true, "idempotent": false}, "moved": {"declared": true, "idempotent": false}, "fills": {"declared": false, "idempotent": true}, "stubborn": {"declared": false, "idempotent": false}}', 60, 23, 1767574290000000, 1767575130000000, true, 'd1c1f132-ea05-439e-ab81-a8e0db010011:2146313', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (2, 'purge-tokens', 'purge-tokens', 'succeeded', 1767485100000000, 1, NULL, false, false, false, NULL, 1767485100000000, 1767485100000000, 0, 0, '24f98e15faf6', NULL, '{"purged": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (19, 'expire-requests', 'expire-requests', 'succeeded', 1767489000000000, 1, NULL, false, false, false, NULL, 1767489000000000, 1767489000000000, 0, 0, '253669fdf8cf', NULL, '{"expired": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (24, 'auto-end-sessions', 'auto-end-sessions', 'succeeded', 1767489600000000, 1, NULL, false, false, false, NULL, 1767489600000000, 1767489600000000, 0, 0, '253669fdf8cf', NULL, '{"ended": 0, "unattended": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (26, 'heartbeat', 'heartbeat', 'succeeded', 1767490200000000, 1, NULL, false, false, false, NULL, 1767490200000000, 1767490200000000, 0, 0, '253669fdf8cf', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (27, 'session-reminders', 'session-reminders', 'succeeded', 1767490200000000, 1, NULL, false, false, false, NULL, 1767490200000000, 1767490200000000, 0, 0, '253669fdf8cf', NULL, '{"reminded": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (28, 'pruned', 'pruned', 'succeeded', 1767490200000000, 1, NULL, false, false, false, NULL, 1767490200000000, 1767490200000000, 0, 0, '253669fdf8cf', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (29, 'monday-mail', 'monday-mail', 'succeeded', 1767490380000000, 1, NULL, false, false, false, NULL, 1767490380000000, 1767490380000000, 0, 0, '253669fdf8cf', NULL, '{"mailed": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (31, 'expire-requests', 'expire-requests', 'missed', 1767492600000000, 0, NULL, false, false, false, 1767564600000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (33, 'heartbeat', 'heartbeat', 'missed', 1767491100000000, 0, NULL, false, false, false, 1767570300000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (34, 'session-reminders', 'session-reminders', 'missed', 1767491100000000, 0, NULL, false, false, false, 1767570300000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (35, 'monday-mail', 'monday-mail', 'missed', 1767491280000000, 0, NULL, false, false, false, 1767569580000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (36, 'auto-end-sessions', 'auto-end-sessions', 'missed', 1767491400000000, 0, NULL, false, false, false, 1767568800000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (37, 'heartbeat', 'heartbeat', 'succeeded', 1767571200000000, 1, NULL, false, false, false, NULL, 1767571200000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (39, 'monday-mail', 'monday-mail', 'succeeded', 1767570480000000, 1, NULL, false, false, false, NULL, 1767570480000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, '{"mailed": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (32, 'expire-requests', 'expire-requests', 'succeeded', 1767568200000000, 1, NULL, false, false, false, NULL, 1767568200000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, '{"expired": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (38, 'session-reminders', 'session-reminders', 'succeeded', 1767571200000000, 1, NULL, false, false, false, NULL, 1767571200000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, '{"reminded": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (40, 'auto-end-sessions', 'auto-end-sessions', 'succeeded', 1767570600000000, 1, NULL, false, false, false, NULL, 1767570600000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, '{"ended": 0, "unattended": 1}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (41, 'prune-history', 'prune-history', 'succeeded', 1767497100000000, 1, NULL, false, false, false, NULL, 1767497100000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, '{"pruned": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (30, 'moved', 'moved', 'succeeded', 1767528000000000, 1, NULL, false, false, false, NULL, 1767528000000000, 1767571200000000, 0, 0, 'd37a17ecdc12', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (43, 'deleted', 'once', 'succeeded', 1767571260000000, 1, NULL, true, false, false, NULL, 1767571260000000, 1767571260000000, 0, 0, 'd37a17ecdc12', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (45, 'interval', 'once', 'succeeded', 1767571320000000, 1, NULL, true, false, false, NULL, 1767571320000000, 1767571320000000, 0, 0, 'd37a17ecdc12', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (46, 'over', 'once', 'succeeded', 1767571320000000, 1, NULL, true, false, false, NULL, 1767571320000000, 1767571320000000, 0, 0, 'd37a17ecdc12', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (47, 'monday-mail', 'monday-mail', 'succeeded', 1767571380000000, 1, NULL, false, false, false, NULL, 1767571380000000, 1767571380000000, 0, 0, 'd37a17ecdc12', NULL, '{"mailed": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (44, 'hangs', 'work', 'timed_out', 1767571320000000, 1, NULL, true, false, false, NULL, 1767571320000000, 1767571320000000, 120000, 0, 'd37a17ecdc12', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (49, 'hangs', 'work', 'skipped', 1767571320000000, 2, NULL, true, false, false, NULL, 1767572340000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL, NULL, 44, NULL, 1767571440000000, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (48, 'fails', 'work', 'failed', 1767571380000000, 1, NULL, true, false, false, NULL, 1767571380000000, 1767571440000000, 0, 0, 'd37a17ecdc12', '{"fails": true}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (51, 'over', 'once', 'succeeded', 1767571440000000, 1, NULL, true, false, false, NULL, 1767571440000000, 1767571440000000, 0, 0, 'd37a17ecdc12', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (53, 'purge-tokens', 'purge-tokens', 'paused', 1767571500000000, 0, NULL, false, false, false, 1767571500000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (50, 'hangs', 'work', 'timed_out', 1767571440000000, 1, NULL, true, false, false, NULL, 1767571440000000, 1767571440000000, 120000, 0, 'd37a17ecdc12', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (55, 'hangs', 'work', 'skipped', 1767571440000000, 2, NULL, true, false, false, NULL, 1767572460000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL, NULL, 50, NULL, 1767571560000000, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (57, 'resumed', 'once', 'paused', 1767572400000000, 0, NULL, true, false, false, 1767573600000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (58, 'heartbeat', 'heartbeat', 'missed', 1767572100000000, 0, NULL, false, false, false, 1767573000000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (59, 'session-reminders', 'session-reminders', 'missed', 1767572100000000, 0, NULL, false, false, false, 1767573000000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (60, 'monday-mail', 'monday-mail', 'missed', 1767572280000000, 0, NULL, false, false, false, 1767573180000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (61, 'auto-end-sessions', 'auto-end-sessions', 'missed', 1767572400000000, 0, NULL, false, false, false, 1767572400000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (62, 'expire-requests', 'expire-requests', 'missed', 1767572700000000, 0, NULL, false, false, false, 1767572700000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (54, 'jittered', 'once', 'missed', 1767571500000000, 1, NULL, true, false, false, NULL, 1767571630445760, NULL, NULL, 0, NULL, NULL, NULL, 'It gave way to a later tick.', NULL, NULL, NULL, NULL, 1767574290000000, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (64, 'session-reminders', 'session-reminders', 'succeeded', 1767573900000000, 1, NULL, false, false, false, NULL, 1767573900000000, 1767574290000000, 0, 0, '555b0120b234', NULL, '{"reminded": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (63, 'heartbeat', 'heartbeat', 'succeeded', 1767573900000000, 1, NULL, false, false, false, NULL, 1767573900000000, 1767574290000000, 0, 0, '555b0120b234', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (79, '~663cc4a05d2fef49885dd57', 'once', 'cancelled', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 20000, 0, '555b0120b234', '{"say": "stopped", "takes": 200}', NULL, NULL, NULL, 1767574290000000, NULL, 1767574310000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (56, 'hangs', 'work', 'interrupted', 1767571560000000, 1, NULL, true, false, false, NULL, 1767571560000000, 1767571560000000, 2790000, 0, 'd37a17ecdc12', '{"takes": 9999}', NULL, 'The process died or froze before the run ended.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (42, 'paused-interval', 'once', 'paused', 1767571260000000, 0, NULL, true, false, false, 1767574860000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (68, 'greets', 'work', 'missed', 1767571800000000, 0, NULL, true, false, false, 1767573600000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (65, 'monday-mail', 'monday-mail', 'succeeded', 1767574080000000, 1, NULL, false, false, false, NULL, 1767574080000000, 1767574290000000, 0, 0, '555b0120b234', NULL, '{"mailed": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (66, 'auto-end-sessions', 'auto-end-sessions', 'succeeded', 1767574200000000, 1, NULL, false, false, false, NULL, 1767574200000000, 1767574290000000, 0, 0, '555b0120b234', NULL, '{"ended": 0, "unattended": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (67, 'expire-requests', 'expire-requests', 'succeeded', 1767574200000000, 1, NULL, false, false, false, NULL, 1767574200000000, 1767574290000000, 0, 0, '555b0120b234', NULL, '{"expired": 1}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (52, 'fails', 'work', 'failed', 1767571380000000, 2, NULL, true, false, false, NULL, 1767572340000000, 1767574290000000, 0, 0, '555b0120b234', '{"fails": true}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', NULL, 48, NULL, NULL, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (72, 'interval', 'once', 'succeeded', 1767572820000000, 1, NULL, true, false, false, NULL, 1767572820000000, 1767574290000000, 0, 0, '555b0120b234', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (73, 'jittered', 'once', 'succeeded', 1767573300000000, 1, NULL, true, false, false, NULL, 1767573468800713, 1767574290000000, 0, 0, '555b0120b234', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (71, 'greets', 'work', 'succeeded', 1767574200000000, 1, NULL, true, false, false, NULL, 1767574200000000, 1767574290000000, 0, 0, '555b0120b234', '{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', '{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (84, 'interval', 'once', 'succeeded', 1767574320000000, 1, NULL, true, false, false, NULL, 1767574320000000, 1767574320000000, 0, 0, '555b0120b234', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (85, 'hangs', 'work', 'skipped', 1767571560000000, 2, NULL, true, false, false, NULL, 1767574350000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL, NULL, 56, NULL, 1767574350000000, NULL, NULL, NULL, false, NULL, 0, 'schedule');
INSERT INTO public.scheduler_runs VALUES (88, 'hangs', 'work', 'skipped', 1767574440000000, 0, NULL, true, false, false, 1767574440000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (90, 'moved', 'moved', 'succeeded', 1767574500000000, 1, NULL, false, false, false, NULL, 1767574500000000, 1767574500000000, 0, 0, '555b0120b234', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (91, 'hangs', 'work', 'timed_out', 1767574560000000, 1, NULL, true, false, false, NULL, 1767574560000000, 1767574560000000, 120000, 0, '555b0120b234', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (94, 'hangs', 'work', 'queued', 1767574680000000, 2, true, true, false, false, NULL, 1767575700000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, NULL, NULL, NULL, 93, NULL, NULL, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (69, 'rests', 'work', 'paused', 1767571800000000, 0, NULL, true, false, false, 1767574800000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (96, 'heartbeat', 'heartbeat', 'succeeded', 1767574800000000, 1, NULL, false, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, '555b0120b234', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (95, 'expire-requests', 'expire-requests', 'succeeded', 1767574800000000, 1, NULL, false, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, '555b0120b234', NULL, '{"expired": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (97, 'session-reminders', 'session-reminders', 'succeeded', 1767574800000000, 1, NULL, false, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, '555b0120b234', NULL, '{"reminded": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (99, 'resumed', 'once', 'succeeded', 1767574800000000, 1, NULL, true, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, '555b0120b234', NULL, '{"said": null}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (100, 'greets', 'work', 'succeeded', 1767574800000000, 1, NULL, true, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, '555b0120b234', '{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', '{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (103, 'monday-mail', 'monday-mail', 'succeeded', 1767574980000000, 1, NULL, false, false, false, NULL, 1767574980000000, 1767574980000000, 0, 0, '555b0120b234', NULL, '{"mailed": 0}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (104, 'fails', 'work', 'failed', 1767574980000000, 1, NULL, true, false, false, NULL, 1767574980000000, 1767574980000000, 0, 0, '555b0120b234', '{"fails": true}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (105, 'fails', 'work', 'queued', 1767574980000000, 2, true, true, false, false, NULL, 1767575880000000, NULL, NULL, 0, NULL, '{"fails": true}', NULL, NULL, NULL, NULL, 104, NULL, NULL, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (124, 'waits', 'work', 'queued', 1767575100000000, 1, true, true, false, false, NULL, 1767575100000000, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (125, 'jittered', 'once', 'queued', 1767575100000000, 1, true, true, false, false, NULL, 1767575606981937, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (126, 'every-tick-1', 'every-tick', 'queued', 1767575100000000, 1, NULL, true, false, false, 1767575100000000, NULL, NULL, NULL, 0, NULL, '{"takes": 200}', NULL, NULL, NULL, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (127, 'lines-up-1', 'lines-up', 'queued', 1767575100000000, 1, NULL, true, false, false, 1767575100000000, NULL, NULL, NULL, 0, NULL, '{"takes": 200}', NULL, NULL, NULL, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (123, 'runs', 'work', 'running', 1767575100000000, 1, true, true, false, false, NULL, 1767575100000000, 1767575100000000, NULL, 0, '555b0120b234', '{"takes": 60}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (129, 'moved', 'moved', 'queued', 1767575130000001, 1, true, false, true, false, NULL, 1767575130000000, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (74, '~663cc4a043713840f4a767b', 'once', 'succeeded', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 0, 0, '555b0120b234', '{"say": "done", "steps": 3}', '{"said": "done"}', NULL, NULL, 1767574290000000, NULL, NULL, NULL, 'done', NULL, '[3, 3, "Gr\u00f6\u00dfe"]', NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (75, '~663cc4a0455aa4ab6c99b29', 'once', 'succeeded', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 0, 1, '555b0120b234', '{"bad_row": true, "say": "bad row"}', '{"said": "bad row"}', 'row 7: KeyError: ''name''', NULL, 1767574290000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (81, '~663cc4a0619c5bd32e0063b', 'again', 'failed', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 0, 0, '555b0120b234', '{"fails": true, "say": "retrying"}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', 1767574290000000, NULL, NULL, NULL, 'retrying', NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (77, '~663cc4a0548b2116440b16e', 'once', 'failed', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 0, 0, '555b0120b234', '{"fails": true, "say": "dismissed"}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', 1767574290000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (78, '~663cc4a057c73408225704e', 'once', 'failed', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 0, 0, '555b0120b234', '{"fails_until": 1, "say": "retried"}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', 1767574290000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (111, 'fills', 'fills', 'queued', 1767412800000000, 1, NULL, true, false, false, 1767574980000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 'backfill');
INSERT INTO public.scheduler_runs VALUES (112, 'fills', 'fills', 'queued', 1767416400000000, 1, NULL, true, false, false, 1767574980000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 'backfill');
INSERT INTO public.scheduler_runs VALUES (108, 'fills', 'fills', 'succeeded', 1767402000000000, 1, NULL, true, false, false, 1767574980000000, NULL, 1767574980000000, 0, 0, '555b0120b234', NULL, NULL, NULL, NULL, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 'backfill');
INSERT INTO public.scheduler_runs VALUES (109, 'fills', 'fills', 'failed', 1767405600000000, 1, NULL, true, false, false, 1767574980000000, NULL, 1767574980000000, 0, 0, '555b0120b234', NULL, NULL, 'ValueError: no data for that hour', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 37, in fills
    raise ValueError("no data for that hour")
ValueError: no data for that hour
', 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true, 0, 'backfill');
INSERT INTO public.scheduler_runs VALUES (110, 'fills', 'fills', 'running', 1767409200000000, 1, NULL, true, false, false, 1767574980000000, NULL, 1767574980000000, NULL, 0, '555b0120b234', NULL, NULL, NULL, NULL, 1767574980000000, NULL, NULL, NULL, NULL, 'backfill fills', NULL, NULL, NULL, 0, 'backfill');
INSERT INTO public.scheduler_runs VALUES (116, '~663cc4a24932dea3dbd6623', 'again', 'running', 1767575070000000, 1, NULL, true, false, false, NULL, NULL, 1767575070000000, NULL, 0, '555b0120b234', '{"say": "first", "steps": 10, "takes": 200}', NULL, NULL, NULL, 1767575070000000, NULL, NULL, NULL, 'order-7', 'key order-7', '[3, 10, "Gr\u00f6\u00dfe"]', NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (120, '~663cc4a26efa3dab7c16228', 'again', 'queued', 1767575071000000, 1, NULL, true, false, false, NULL, NULL, NULL, NULL, 0, NULL, '{"say": "second"}', NULL, NULL, NULL, 1767575071000000, NULL, NULL, NULL, 'order-7', NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (122, '~663cc4a2719f044e78f1ea3', 'once', 'queued', 1799107200000000, 1, NULL, true, false, false, NULL, NULL, NULL, NULL, 0, NULL, '{"say": "next year"}', NULL, NULL, NULL, 1799107200000000, NULL, NULL, NULL, 'far', NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (118, '~663cc4a24d19fd2a31b2111', 'stubborn', 'timed_out', 1767575070000000, 1, NULL, true, false, false, NULL, NULL, 1767575070000000, 10000, 0, '555b0120b234', NULL, NULL, 'TimeoutError: the run took over 10 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 46, in stubborn
    await clock.sleep(left)
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
', 1767575070000000, NULL, NULL, NULL, 'stuck', 'key stuck', NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (76, '~663cc4a04fe2250ef7099bc', 'once', 'failed', 1767574290000000, 1, NULL, true, false, false, NULL, NULL, 1767574290000000, 0, 0, '555b0120b234', '{"fails": true, "say": "unresolved"}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', 1767574290000000, NULL, NULL, NULL, 'unresolved', NULL, NULL, NULL, true, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (80, '~663cc4a05f8c63798b01fb2', 'once', 'cancelled', 1767574890000000, 1, NULL, true, false, false, NULL, NULL, NULL, NULL, 0, NULL, '{"say": "called off"}', NULL, 'It was cancelled before it started.', NULL, 1767574890000000, NULL, NULL, 1767574310000000, 'called-off', NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (83, '~663cc4a057c73408225704e', 'once', 'succeeded', 1767574290000000, 2, NULL, true, false, false, 1767574310000000, NULL, 1767574310000000, 0, 0, '555b0120b234', '{"fails_until": 1, "say": "retried"}', '{"said": "retried"}', NULL, NULL, 1767574310000000, 78, NULL, NULL, NULL, NULL, NULL, true, NULL, 1, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (86, 'hangs', 'work', 'missed', 1767571680000000, 0, NULL, true, false, false, 1767574200000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (87, 'hangs', 'work', 'timed_out', 1767574320000000, 1, NULL, true, false, false, NULL, 1767574320000000, 1767574350000000, 120000, 0, '555b0120b234', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (89, 'hangs', 'work', 'skipped', 1767574320000000, 2, NULL, true, false, false, NULL, 1767575370000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL, NULL, 87, NULL, 1767574560000000, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (92, 'hangs', 'work', 'skipped', 1767574560000000, 2, NULL, true, false, false, NULL, 1767575580000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL, NULL, 91, NULL, 1767574680000000, NULL, NULL, NULL, false, NULL, 1, 'schedule');
INSERT INTO public.scheduler_runs VALUES (93, 'hangs', 'work', 'timed_out', 1767574680000000, 1, NULL, true, false, false, NULL, 1767574680000000, 1767574680000000, 120000, 0, '555b0120b234', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 17, in as_told
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 62, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/testing/clock.py", line 105, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (82, '~663cc4a0619c5bd32e0063b', 'again', 'failed', 1767574290000000, 2, NULL, true, false, false, 1767574890000000, NULL, 1767574890000000, 0, 0, '555b0120b234', '{"fails": true, "say": "retrying"}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 19, in as_told
    raise ValueError("no")
ValueError: no
', 1767574890000000, 81, NULL, NULL, 'retrying', NULL, NULL, false, NULL, 1, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (102, '~663cc4a0619c5bd32e0063b', 'again', 'queued', 1767574290000000, 3, NULL, true, false, false, 1767576090000000, NULL, NULL, NULL, 0, NULL, '{"fails": true, "say": "retrying"}', NULL, NULL, NULL, 1767576090000000, 81, NULL, NULL, 'retrying', NULL, NULL, false, NULL, 2, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (106, 'every-tick-1', 'every-tick', 'running', 1767574980000000, 1, true, true, false, false, NULL, 1767574980000000, 1767574980000000, NULL, 0, '555b0120b234', '{"takes": 200}', NULL, NULL, NULL, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (107, 'lines-up-1', 'lines-up', 'running', 1767574980000000, 1, true, true, false, false, NULL, 1767574980000000, 1767574980000000, NULL, 0, '555b0120b234', '{"takes": 200}', NULL, NULL, NULL, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (113, 'weekly-reports', 'weekly-reports', 'succeeded', 1767575010000001, 1, NULL, false, true, false, NULL, 1767575010000000, 1767575010000000, 0, 0, '555b0120b234', NULL, '{"reports": 4}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (114, 'every-tick-1', 'every-tick', 'queued', 1767575040000000, 1, NULL, true, false, false, 1767575040000000, NULL, NULL, NULL, 0, NULL, '{"takes": 200}', NULL, NULL, NULL, 1767575040000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (117, '~663cc4a24be3a2ebf5a3f7e', 'once', 'running', 1767575070000000, 1, NULL, true, false, false, NULL, NULL, 1767575070000000, NULL, 0, '555b0120b234', '{"say": "cut short", "takes": 200}', NULL, NULL, NULL, 1767575070000000, NULL, NULL, NULL, NULL, '~663cc4a24be3a2ebf5a3f7e', NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (119, 'by-hand', 'again', 'running', 1767575070000001, 1, true, true, true, false, NULL, 1767575070000000, 1767575070000000, NULL, 0, '555b0120b234', '{"takes": 200}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (121, '~663cc4a27018bdf6d003c89', 'once', 'queued', 1767576871000000, 1, NULL, true, false, false, NULL, NULL, NULL, NULL, 0, NULL, '{"say": "delayed"}', NULL, NULL, NULL, 1767576871000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_runs VALUES (115, 'lines-up-1', 'lines-up', 'skipped', 1767575040000000, 1, NULL, true, false, false, 1767575040000000, NULL, NULL, NULL, 0, NULL, '{"takes": 200}', NULL, 'It gave way to a later tick.', NULL, 1767575040000000, NULL, NULL, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, 'schedule');
INSERT INTO public.scheduler_runs VALUES (128, '~663cc4a312e27c1f074f3f5', 'once', 'queued', 1767575130000000, 1, NULL, true, false, false, NULL, NULL, NULL, NULL, 0, NULL, '{"a": [2], "b": 1, "say": "due"}', NULL, NULL, NULL, 1767575130000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'enqueued');
INSERT INTO public.scheduler_schedules VALUES ('over', 'once', '*/2 * * * *', 'UTC', NULL, true, NULL, 253370764800000000, 1767571440000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"end": "2026-01-05T00:05:00+00:00"}', NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('bounded', 'once', '*/15 * * * *', 'UTC', NULL, true, NULL, 253370764800000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"start": "2026-01-05T01:10:00+00:00", "end": "2026-01-05T01:40:00+00:00"}', 1767575700000000, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('weekly-reports', 'weekly-reports', '1 6 * * 5', 'UTC', NULL, false, NULL, 1767938460000000, 1767484800000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('prune-history', 'prune-history', '25 3 * * *', 'UTC', NULL, false, NULL, 1767583500000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('report-1', 'scheduled-report', '0 6 * * MON', 'Europe/Paris', '{"id": 1}', true, NULL, 1767589200000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('report-2', 'scheduled-report', '0 7 * * *', 'UTC', '{"id": 2}', true, 1767571200000000, 1767596400000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('pruned', 'pruned', '*/10 * * * *', 'UTC', NULL, false, NULL, 253370764800000000, 1767490200000000, NULL, NULL, NULL, NULL, 1767485400000000, 1767489600000000, '{"start": "2026-01-04T00:05:00+00:00", "end": "2026-01-04T01:35:00+00:00"}', NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('purge-tokens', 'purge-tokens', '5 0 * * *', 'UTC', NULL, false, 1767571200000000, 1767657900000000, 1767571500000000, NULL, 'paused', 1767571500000000, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('interval', 'once', '', 'UTC', NULL, true, NULL, 253370764800000000, 1767574320000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"every": 1500.0, "start": "2026-01-05T00:02:00+00:00"}', 1767575820000000, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('hangs', 'work', '*/2 1 5 1 *', 'Europe/Paris', '{"takes": 9999}', true, NULL, 1799107200000000, 1767574680000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('auto-end-sessions', 'auto-end-sessions', '20,50 * * * *', 'UTC', NULL, false, NULL, 1767576000000000, 1767574290000000, NULL, NULL, NULL, NULL, 1767486000000000, 1767487800000000, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('by-hand', 'again', '0 0 1 1 *', 'UTC', '{"takes": 200}', true, NULL, 1798761600000000, 1767575070000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('expire-requests', 'expire-requests', '*/25 * * * *', 'Asia/Tokyo', NULL, false, NULL, 1767576300000000, 1767574800000000, NULL, NULL, NULL, NULL, 1767485400000000, 1767485400000000, NULL, NULL, true, 0);
INSERT INTO public.scheduler_schedules VALUES ('heartbeat', 'heartbeat', '*/15 * * * *', 'UTC', NULL, false, NULL, 1767575700000000, 1767574800000000, NULL, NULL, NULL, NULL, 1767485700000000, 1767489300000000, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('session-reminders', 'session-reminders', '0,15,30,45 * * * *', 'UTC', NULL, false, NULL, 1767575700000000, 1767574800000000, NULL, NULL, NULL, NULL, 1767485700000000, 1767489300000000, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('resumed', 'once', '*/20 * * * *', 'UTC', NULL, true, NULL, 1767576000000000, 1767574800000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('greets', 'work', '*/10 * * * *', 'Europe/Paris', '{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', true, NULL, 1767575400000000, 1767574800000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('rests', 'work', '*/10 * * * *', 'Europe/Paris', NULL, true, 1767571200000000, 1767575400000000, 1767574800000000, NULL, 'paused', 1767571800000000, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('paused-interval', 'once', '', 'UTC', NULL, true, 1767571200000000, 253370764800000000, 1767574860000000, NULL, 'paused', 1767571260000000, NULL, NULL, NULL, '{"every": 1800.0, "start": "2026-01-05T00:01:00+00:00"}', 1767576660000000, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('monday-mail', 'monday-mail', '3,18,33,48 * * * SUN,MON,TUE', 'UTC', NULL, false, NULL, 1767575880000000, 1767574980000000, NULL, NULL, NULL, NULL, 1767484980000000, 1767489480000000, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('fails', 'work', '3 * * * *', 'Europe/Paris', '{"fails": true}', true, NULL, 1767578580000000, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('fills', 'fills', '0 * 3 1 *', 'UTC', NULL, true, NULL, 1798934400000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('runs', 'work', '5 2 * * *', 'Europe/Paris', '{"takes": 60}', true, NULL, 1767661500000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('waits', 'work', '5 2 * * *', 'Europe/Paris', NULL, true, NULL, 1767661500000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('lines-up-1', 'lines-up', '', 'UTC', '{"takes": 200}', true, NULL, 253370764800000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"every": 60.0, "start": "2026-01-05T01:03:00+00:00", "end": "2026-01-05T01:06:00+00:00"}', 1767575160000000, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('every-tick-1', 'every-tick', '', 'UTC', '{"takes": 200}', true, NULL, 253370764800000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"every": 60.0, "start": "2026-01-05T01:03:00+00:00", "end": "2026-01-05T01:06:00+00:00"}', 1767575160000000, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('jittered', 'once', '5,35 * * * *', 'UTC', NULL, true, NULL, 253370764800000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"jitter": 600.0}', 1767576900000000, NULL, 0);
INSERT INTO public.scheduler_schedules VALUES ('moved', 'moved', '', 'UTC', NULL, false, NULL, 253370764800000000, 1767574500000000, NULL, NULL, NULL, NULL, NULL, NULL, '{"every": 1200.0, "start": "2026-01-05T00:55:00+00:00"}', 1767575700000000, true, 0);
INSERT INTO public.scheduler_tallies VALUES ('heartbeat', 1767571200000000, 'succeeded', 'd37a17ecdc12', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('monday-mail', 1767570300000000, 'succeeded', 'd37a17ecdc12', 1, 0, 720000);
INSERT INTO public.scheduler_tallies VALUES ('expire-requests', 1767568200000000, 'succeeded', 'd37a17ecdc12', 1, 0, 3000000);
INSERT INTO public.scheduler_tallies VALUES ('session-reminders', 1767571200000000, 'succeeded', 'd37a17ecdc12', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('auto-end-sessions', 1767570600000000, 'succeeded', 'd37a17ecdc12', 1, 0, 600000);
INSERT INTO public.scheduler_tallies VALUES ('prune-history', 1767497100000000, 'succeeded', 'd37a17ecdc12', 1, 0, 74100000);
INSERT INTO public.scheduler_tallies VALUES ('moved', 1767528000000000, 'succeeded', 'd37a17ecdc12', 1, 0, 43200000);
INSERT INTO public.scheduler_tallies VALUES ('monday-mail', 1767571200000000, 'succeeded', 'd37a17ecdc12', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571200000000, 'failed', 'd37a17ecdc12', 1, 0, 60000);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767571200000000, 'succeeded', 'd37a17ecdc12', 4, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571200000000, 'timed_out', 'd37a17ecdc12', 2, 240000, 0);
INSERT INTO public.scheduler_tallies VALUES ('session-reminders', 1767573900000000, 'succeeded', '555b0120b234', 1, 0, 390000);
INSERT INTO public.scheduler_tallies VALUES ('heartbeat', 1767573900000000, 'succeeded', '555b0120b234', 1, 0, 390000);
INSERT INTO public.scheduler_tallies VALUES ('monday-mail', 1767573900000000, 'succeeded', '555b0120b234', 1, 0, 210000);
INSERT INTO public.scheduler_tallies VALUES ('auto-end-sessions', 1767574200000000, 'succeeded', '555b0120b234', 1, 0, 90000);
INSERT INTO public.scheduler_tallies VALUES ('expire-requests', 1767574200000000, 'succeeded', '555b0120b234', 1, 0, 90000);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571200000000, 'failed', '555b0120b234', 1, 0, 2910000);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767572700000000, 'succeeded', '555b0120b234', 1, 0, 1470000);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767573300000000, 'succeeded', '555b0120b234', 1, 0, 821199);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767574200000000, 'failed', '555b0120b234', 3, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('again', 1767574200000000, 'failed', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574200000000, 'succeeded', '555b0120b234', 1, 0, 90000);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767574200000000, 'cancelled', '555b0120b234', 1, 20000, 0);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767574200000000, 'succeeded', '555b0120b234', 4, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571500000000, 'interrupted', 'd37a17ecdc12', 1, 2790000, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574200000000, 'timed_out', '555b0120b234', 1, 120000, 30000);
INSERT INTO public.scheduler_tallies VALUES ('moved', 1767574500000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574500000000, 'timed_out', '555b0120b234', 2, 240000, 0);
INSERT INTO public.scheduler_tallies VALUES ('heartbeat', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('expire-requests', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('session-reminders', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('once', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('again', 1767574800000000, 'failed', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('monday-mail', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574800000000, 'failed', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('fills', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('fills', 1767574800000000, 'failed', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('weekly-reports', 1767574800000000, 'succeeded', '555b0120b234', 1, 0, 0);
INSERT INTO public.scheduler_version VALUES ('0004');
INSERT INTO public.sessions VALUES (1, 4, 2, 1767139200000000, 60, 'Careers', 'completed', 1767571200000000, 15000, 'HUF', 0, NULL, NULL, 1767568500000000, 1767571200000000, 45, 11250, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (3, 6, 2, 1766793600000000, 60, 'Careers', 'completed', 1767571200000000, 25500, 'KWD', 0, NULL, NULL, 1767568500000000, 1767571200000000, 45, 19125, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (4, 1, 2, 1766707200000000, 60, 'Careers', 'completed', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, 1767568200000000, 1767571200000000, 50, 7500, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (7, 1, 2, 1767582000000000, 60, 'Careers', 'scheduled', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (8, 1, 2, 1767744000000000, 60, 'Careers', 'cancelled', 1767571200000000, 9000, 'EUR', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (9, 1, 2, 1767573000000000, 60, 'Careers', 'running', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (10, 1, 2, 1768003200000000, 60, 'Careers', 'scheduled', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (6, 1, 2, 1767553200000000, 60, 'Careers', 'unattended', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (5, 1, 2, 1766275200000000, 60, 'Careers', 'completed', 1767225600000000, 9000, 'EUR', 0, NULL, NULL, 1767222000000000, 1767225600000000, 45, 6750, NULL, 1767575010000000, NULL);
INSERT INTO public.sessions VALUES (2, 5, 2, 1766966400000000, 60, 'Careers', 'completed', 1767571200000000, 7000, 'JPY', 0, NULL, NULL, 1767568500000000, 1767571200000000, 45, 5000, NULL, 1767575010000000, NULL);
INSERT INTO public.sessions VALUES (11, 5, 7, 1767575610000000, 60, 'Careers', 'cancelled', 1767575010000000, 7000, 'JPY', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1767575010000000, NULL);
INSERT INTO public.throttles VALUES ('72d6acc9ddd01fcc39d07e564a44aab64f1ea3613a19e48974382efab21d859c', 1, 1767572100000000);
INSERT INTO public.throttles VALUES ('47efb1f322c3b769c07325819bbbac83a492b5656d4a7f5ec4bc3131e8f4a47d', 1, 1767572100000000);
INSERT INTO public.throttles VALUES ('7f978adf5d8fb8b6d9c5be58a1de626c47a59c2a78976e29c6cbae22237b067f', 2, 1767572100000000);
INSERT INTO public.tokens VALUES (2, '6ced8a8b72b2c4e1d6ad2b86c1a089530e2234fa110489e794a9367e929935dc', 'sign_in', 1, NULL, 1770163200000000);
INSERT INTO public.unreported VALUES ('weekly-4', 1);
INSERT INTO public.unreported VALUES ('weekly-5', 2);
INSERT INTO public.unreported VALUES ('weekly-6', 3);
INSERT INTO public.unreported VALUES ('weekly-1', 4);
INSERT INTO public.unreported_corrections VALUES ('weekly-1', 6);
INSERT INTO public.unreported_corrections VALUES ('report-1', 6);
INSERT INTO public.users VALUES (2, 'ben@example.com', 'Bén', 'mentee', 'Asia/Tokyo', 0, 'USD', NULL, true, true, NULL, NULL, 1767571200000000, NULL, true, 'hour', NULL);
INSERT INTO public.users VALUES (3, 'mentee3@example.com', 'Mentee 3', 'mentee', 'UTC', 0, 'USD', NULL, false, true, NULL, NULL, 1767571200000000, NULL, true, 'hour', NULL);
INSERT INTO public.users VALUES (1, 'ada@example.com', 'Ada', 'mentor', 'UTC', 9000, 'EUR', 'https://meet.example.com/ada', true, true, 1767333660000000, 1767571200000000, 1767571200000000, '$argon2id$v=19$m=65536,t=3,p=4$Bn+5a2EMfOazUTc9nzuJ2w$lFGfSmt9jpahEL7ovfvw+ok3sNRkG1gHPrGC1F0iMf8', true, 'hour', NULL);
INSERT INTO public.users VALUES (4, 'mentor4@example.com', 'Mentor 4', 'mentor', 'UTC', 15000, 'HUF', NULL, true, true, 1767333660000000, NULL, 1767571200000000, NULL, true, 'hour', NULL);
INSERT INTO public.users VALUES (5, 'mentor6@example.com', 'Mentor 6', 'mentor', 'UTC', 7000, 'JPY', NULL, true, true, 1767333660000000, NULL, 1767571200000000, NULL, true, 'hour', NULL);
INSERT INTO public.users VALUES (6, 'mentor8@example.com', 'Mentor 8', 'mentor', 'UTC', 25500, 'KWD', NULL, true, true, 1767333660000000, NULL, 1767571200000000, NULL, true, 'hour', NULL);
INSERT INTO public.users VALUES (7, 'mentee12@example.com', 'Mentee 12', 'mentee', 'UTC', 0, 'USD', NULL, true, true, NULL, NULL, 1767575010000000, NULL, true, 'hour', NULL);
SELECT pg_catalog.setval('public.entries_id_seq', 9, true);
SELECT pg_catalog.setval('public.mail_attempts_id_seq', 41, true);
SELECT pg_catalog.setval('public.mail_messages_id_seq', 50, true);
SELECT pg_catalog.setval('public.operations_id_seq', 44, true);
SELECT pg_catalog.setval('public.report_schedules_id_seq', 2, true);
SELECT pg_catalog.setval('public.reports_id_seq', 1, true);
SELECT pg_catalog.setval('public.requests_id_seq', 4, true);
SELECT pg_catalog.setval('public.scheduler_heartbeats_id_seq', 7, true);
SELECT pg_catalog.setval('public.scheduler_outages_id_seq', 3, true);
SELECT pg_catalog.setval('public.scheduler_runs_id_seq', 129, true);
SELECT pg_catalog.setval('public.sessions_id_seq', 11, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 2, true);
SELECT pg_catalog.setval('public.users_id_seq', 7, true);
ALTER TABLE ONLY public.closed_months
    ADD CONSTRAINT closed_months_pkey PRIMARY KEY (month);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.forms
    ADD CONSTRAINT forms_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.mail_attempts
    ADD CONSTRAINT mail_attempts_message_number_key UNIQUE (message, number);
ALTER TABLE ONLY public.mail_attempts
    ADD CONSTRAINT mail_attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.mail_flags
    ADD CONSTRAINT mail_flags_pkey PRIMARY KEY (address);
ALTER TABLE ONLY public.mail_messages
    ADD CONSTRAINT mail_messages_key_key UNIQUE (key);
ALTER TABLE ONLY public.mail_messages
    ADD CONSTRAINT mail_messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.mail_moves
    ADD CONSTRAINT mail_moves_pkey PRIMARY KEY (earlier, present);
ALTER TABLE ONLY public.mail_restores
    ADD CONSTRAINT mail_restores_pkey PRIMARY KEY (at);
ALTER TABLE ONLY public.mentoring_secrets
    ADD CONSTRAINT mentoring_secrets_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.mentoring_version
    ADD CONSTRAINT mentoring_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_form_key UNIQUE (form);
ALTER TABLE ONLY public.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.report_schedules
    ADD CONSTRAINT report_schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reported
    ADD CONSTRAINT reported_pkey PRIMARY KEY (report_key, session_id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_alerts
    ADD CONSTRAINT scheduler_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_compatibility
    ADD CONSTRAINT scheduler_compatibility_pkey PRIMARY KEY (version_table);
ALTER TABLE ONLY public.scheduler_exits
    ADD CONSTRAINT scheduler_exits_pkey PRIMARY KEY (process);
ALTER TABLE ONLY public.scheduler_heartbeats
    ADD CONSTRAINT scheduler_heartbeats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_identity
    ADD CONSTRAINT scheduler_identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_outages
    ADD CONSTRAINT scheduler_outages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_outages
    ADD CONSTRAINT scheduler_outages_started_at_key UNIQUE (started_at);
ALTER TABLE ONLY public.scheduler_processes
    ADD CONSTRAINT scheduler_processes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_runs
    ADD CONSTRAINT scheduler_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_schedules
    ADD CONSTRAINT scheduler_schedules_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.scheduler_sign_outs
    ADD CONSTRAINT scheduler_sign_outs_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.scheduler_tallies
    ADD CONSTRAINT scheduler_tallies_pkey PRIMARY KEY (job, bucket, status, process);
ALTER TABLE ONLY public.scheduler_version
    ADD CONSTRAINT scheduler_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.throttles
    ADD CONSTRAINT throttles_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.unreported_corrections
    ADD CONSTRAINT unreported_corrections_pkey PRIMARY KEY (report_key, entry_id);
ALTER TABLE ONLY public.unreported
    ADD CONSTRAINT unreported_pkey PRIMARY KEY (report_key, session_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_email_key UNIQUE (email);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE INDEX entries_by_currency ON public.entries USING btree (month, currency, kind, minutes, amount);
CREATE INDEX entries_by_mentee ON public.entries USING btree (month, mentee_id, currency, kind, minutes, amount);
CREATE INDEX entries_by_mentor ON public.entries USING btree (month, mentor_id, currency, kind, minutes, amount);
CREATE INDEX entries_by_month ON public.entries USING btree (month, id);
CREATE INDEX entries_by_session ON public.entries USING btree (session_id, id);
CREATE INDEX ix_forms_expires_at ON public.forms USING btree (expires_at);
CREATE INDEX ix_report_schedules_user_id ON public.report_schedules USING btree (user_id);
CREATE INDEX ix_reported_report_id ON public.reported USING btree (report_id);
CREATE INDEX ix_reported_session_id ON public.reported USING btree (session_id);
CREATE INDEX ix_reports_user_id ON public.reports USING btree (user_id);
CREATE INDEX ix_throttles_expires_at ON public.throttles USING btree (expires_at);
CREATE INDEX ix_tokens_expires_at ON public.tokens USING btree (expires_at);
CREATE INDEX ix_tokens_user_id ON public.tokens USING btree (user_id);
CREATE INDEX mail_messages_expiry ON public.mail_messages USING btree (status, expires_at);
CREATE INDEX mail_messages_forward ON public.mail_messages USING btree (forward_to, id) WHERE (forward_to IS NOT NULL);
CREATE INDEX mail_messages_recipient ON public.mail_messages USING btree (recipient, id);
CREATE INDEX mail_messages_status ON public.mail_messages USING btree (status, id, dismissed);
CREATE INDEX mail_messages_topic ON public.mail_messages USING btree (topic, status);
CREATE INDEX mail_messages_turn ON public.mail_messages USING btree (status, priority, id, retry_at);
CREATE INDEX mail_messages_with_body ON public.mail_messages USING btree (queued_at) WHERE (body IS NOT NULL);
CREATE INDEX mail_moves_present ON public.mail_moves USING btree (present);
CREATE INDEX operations_by_subject ON public.operations USING btree (subject, id);
CREATE INDEX operations_by_via ON public.operations USING btree (via, id);
CREATE INDEX requests_by_mentee ON public.requests USING btree (mentee_id);
CREATE INDEX requests_by_mentor ON public.requests USING btree (mentor_id);
CREATE INDEX requests_by_start ON public.requests USING btree (starts_at, id, status);
CREATE INDEX requests_by_status ON public.requests USING btree (status, id);
CREATE INDEX scheduler_alerts_ended ON public.scheduler_alerts USING btree (ended_at);
CREATE INDEX scheduler_exits_ended ON public.scheduler_exits USING btree (ended_at);
CREATE UNIQUE INDEX scheduler_processes_duty ON public.scheduler_processes USING btree (on_duty) WHERE (on_duty IS NOT NULL);
CREATE INDEX scheduler_runs_cancelling ON public.scheduler_runs USING btree (process) WHERE ((status = 'running'::text) AND (cancel_at IS NOT NULL));
CREATE INDEX scheduler_runs_ended ON public.scheduler_runs USING btree (job, origin, id) WHERE (duration_ms IS NOT NULL);
CREATE UNIQUE INDEX scheduler_runs_flag ON public.scheduler_runs USING btree (schedule) WHERE (flag IS NOT NULL);
CREATE INDEX scheduler_runs_job ON public.scheduler_runs USING btree (job, id);
CREATE INDEX scheduler_runs_key ON public.scheduler_runs USING btree (key, id) WHERE (key IS NOT NULL);
CREATE UNIQUE INDEX scheduler_runs_key_waits ON public.scheduler_runs USING btree (key) WHERE ((status = 'queued'::text) AND (key IS NOT NULL));
CREATE INDEX scheduler_runs_line ON public.scheduler_runs USING btree (origin, schedule, tick) WHERE ((status = 'queued'::text) AND (flag IS NULL) AND (origin <> 'enqueued'::text));
CREATE UNIQUE INDEX scheduler_runs_lock ON public.scheduler_runs USING btree (lock_name) WHERE (lock_name IS NOT NULL);
CREATE INDEX scheduler_runs_notable ON public.scheduler_runs USING btree (status, id, job) WHERE ((status <> 'queued'::text) AND (status <> 'running'::text) AND (status <> 'succeeded'::text));
CREATE UNIQUE INDEX scheduler_runs_once ON public.scheduler_runs USING btree (schedule, tick, attempt);
CREATE INDEX scheduler_runs_queue ON public.scheduler_runs USING btree (announced, pooled, start_at, id) WHERE (status = 'queued'::text);
CREATE INDEX scheduler_runs_ready ON public.scheduler_runs USING btree (job, pooled, announced, COALESCE(start_at, ready_at), id) WHERE ((status = 'queued'::text) AND ((flag IS NOT NULL) OR (origin = 'enqueued'::text)));
CREATE INDEX scheduler_runs_success ON public.scheduler_runs USING btree (job, started_at) WHERE ((status = 'succeeded'::text) AND (NOT pooled));
CREATE INDEX scheduler_runs_unresolved ON public.scheduler_runs USING btree (job, id) WHERE (unresolved IS NOT NULL);
CREATE INDEX scheduler_schedules_computed ON public.scheduler_schedules USING btree (computed_at) WHERE (unreadable IS NULL);
CREATE INDEX scheduler_schedules_due ON public.scheduler_schedules USING btree (pooled, next_tick) WHERE (unreadable IS NULL);
CREATE INDEX scheduler_schedules_six_fields ON public.scheduler_schedules USING btree (key) WHERE ((since_run IS NULL) AND (cron ~~ '_% _% _% _% _% *'::text));
CREATE INDEX scheduler_schedules_unreadable ON public.scheduler_schedules USING btree (key) WHERE (unreadable IS NOT NULL);
CREATE INDEX scheduler_schedules_upcoming ON public.scheduler_schedules USING btree (pooled, upcoming) WHERE ((unreadable IS NULL) AND (upcoming IS NOT NULL) AND (next_tick = '253370764800000000'::bigint));
CREATE INDEX sessions_by_import ON public.sessions USING btree (mentor_id, imported_start) WHERE (imported_start IS NOT NULL);
CREATE INDEX sessions_by_mentee ON public.sessions USING btree (mentee_id, starts_at);
CREATE INDEX sessions_by_mentor ON public.sessions USING btree (mentor_id, starts_at);
CREATE INDEX sessions_by_start ON public.sessions USING btree (starts_at, id, status);
CREATE INDEX sessions_by_status ON public.sessions USING btree (status, id);
CREATE INDEX users_by_role ON public.users USING btree (role, id);
CREATE TRIGGER enter_bill AFTER UPDATE OF billed_minutes, billed_amount ON public.sessions FOR EACH ROW WHEN (((COALESCE(old.billed_amount, ('-1'::integer)::bigint) <> COALESCE(new.billed_amount, ('-1'::integer)::bigint)) OR (old.billed_minutes <> new.billed_minutes))) EXECUTE FUNCTION public.mentoring_enter_bill();
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.sessions(id);
ALTER TABLE ONLY public.mail_attempts
    ADD CONSTRAINT mail_attempts_message_fkey FOREIGN KEY (message) REFERENCES public.mail_messages(id);
ALTER TABLE ONLY public.report_schedules
    ADD CONSTRAINT report_schedules_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.reported
    ADD CONSTRAINT reported_report_id_fkey FOREIGN KEY (report_id) REFERENCES public.reports(id);
ALTER TABLE ONLY public.reported
    ADD CONSTRAINT reported_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.sessions(id);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_mentee_id_fkey FOREIGN KEY (mentee_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_mentor_id_fkey FOREIGN KEY (mentor_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.sessions(id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_mentee_id_fkey FOREIGN KEY (mentee_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_mentor_id_fkey FOREIGN KEY (mentor_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.unreported_corrections
    ADD CONSTRAINT unreported_corrections_entry_id_fkey FOREIGN KEY (entry_id) REFERENCES public.entries(id);
ALTER TABLE ONLY public.unreported
    ADD CONSTRAINT unreported_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.sessions(id);
