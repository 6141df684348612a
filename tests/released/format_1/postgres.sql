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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.mail_attempts (
    id bigint NOT NULL,
    message bigint NOT NULL,
    number integer NOT NULL,
    at bigint NOT NULL,
    outcome text NOT NULL,
    reply text NOT NULL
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
    body text
);
CREATE SEQUENCE public.mail_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.mail_messages_id_seq OWNED BY public.mail_messages.id;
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
CREATE TABLE public.requests (
    id bigint NOT NULL,
    mentor_id bigint NOT NULL,
    mentee_id bigint NOT NULL,
    starts_at bigint NOT NULL,
    minutes integer NOT NULL,
    topic text NOT NULL,
    status text NOT NULL,
    created_at bigint NOT NULL,
    session_id bigint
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
    owed json NOT NULL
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
    watchdog_seen_at bigint
);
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
    on_duty boolean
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
    stack text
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
    pruned_through bigint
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
    password_hash text
);
CREATE SEQUENCE public.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
ALTER TABLE ONLY public.mail_attempts ALTER COLUMN id SET DEFAULT nextval('public.mail_attempts_id_seq'::regclass);
ALTER TABLE ONLY public.mail_messages ALTER COLUMN id SET DEFAULT nextval('public.mail_messages_id_seq'::regclass);
ALTER TABLE ONLY public.report_schedules ALTER COLUMN id SET DEFAULT nextval('public.report_schedules_id_seq'::regclass);
ALTER TABLE ONLY public.requests ALTER COLUMN id SET DEFAULT nextval('public.requests_id_seq'::regclass);
ALTER TABLE ONLY public.scheduler_heartbeats ALTER COLUMN id SET DEFAULT nextval('public.scheduler_heartbeats_id_seq'::regclass);
ALTER TABLE ONLY public.scheduler_runs ALTER COLUMN id SET DEFAULT nextval('public.scheduler_runs_id_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN id SET DEFAULT nextval('public.sessions_id_seq'::regclass);
ALTER TABLE ONLY public.tokens ALTER COLUMN id SET DEFAULT nextval('public.tokens_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
INSERT INTO public.mail_attempts VALUES (1, 20, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (2, 2, 1, 1767571200000000, 'captured', '250 OK');
INSERT INTO public.mail_attempts VALUES (3, 3, 1, 1767571200000000, 'unconfirmed', '250 OK');
INSERT INTO public.mail_attempts VALUES (4, 4, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (5, 5, 1, 1767571200000000, 'failed', 'No');
INSERT INTO public.mail_attempts VALUES (6, 6, 1, 1767571200000000, 'deferred', 'No');
INSERT INTO public.mail_attempts VALUES (7, 7, 1, 1767571200000000, 'bounced', 'No');
INSERT INTO public.mail_attempts VALUES (8, 8, 1, 1767571200000000, 'bounced', 'No');
INSERT INTO public.mail_attempts VALUES (9, 9, 1, 1767571200000000, 'bounced', 'No');
INSERT INTO public.mail_attempts VALUES (10, 11, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (11, 12, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (12, 13, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (13, 14, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (14, 15, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (15, 16, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (16, 17, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (17, 18, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (18, 19, 1, 1767571200000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (19, 6, 2, 1767571260000000, 'deferred', 'No');
INSERT INTO public.mail_attempts VALUES (20, 6, 3, 1767571380000000, 'deferred', 'No');
INSERT INTO public.mail_attempts VALUES (21, 6, 4, 1767574350000000, 'deferred', 'No');
INSERT INTO public.mail_attempts VALUES (22, 21, 1, 1767574350000000, 'sent', '250 OK');
INSERT INTO public.mail_attempts VALUES (23, 6, 5, 1767574830000000, 'deferred', 'No');
INSERT INTO public.mail_flags VALUES ('bounced@example.com', 'three bounces in a row', 1767571200000000);
INSERT INTO public.mail_messages VALUES (1, 'held-0', 'held@example.com', 'test', '<7451e33dda254f2cb81e17ea8e1f0a34@localhost>', NULL, 1, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (10, 'dropped-0', 'dropped@example.com', 'test', '<24153bc18ad548a0a67df680f932d7f7@localhost>', NULL, 1, false, 'dropped', 'It expired before it could be sent.', false, 0, 1767571200000000, NULL, 1767571200000000, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (2, 'captured-0', 'captured@example.com', 'test', '<37c0a48f682b4529be07a84f80f0f9c3@localhost>', NULL, 1, false, 'captured', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (3, 'unconfirmed-1', 'unconfirmed@example.com', 'test', '<0772e2040eef4098a3a0d9dacd12f244@localhost>', NULL, 1, false, 'unconfirmed', '250 OK', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (4, 'sent-2', 'sent@example.com', 'test', '<be9c5382423f4b0fb979c7471b40fdef@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (7, 'bounced-5', 'bounced@example.com', 'test', '<3361839dce134a3986cfeac784979ff9@localhost>', NULL, 1, false, 'bounced', 'No', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (8, 'bounced-6', 'bounced@example.com', 'test', '<4b101447bc294c9f876810a2cfe1aa7a@localhost>', NULL, 1, false, 'bounced', 'No', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (9, 'bounced-7', 'bounced@example.com', 'test', '<38017e038a58435cbaa4461fcf23b3f2@localhost>', NULL, 1, false, 'bounced', 'No', false, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (12, 'session_cancelled:7:1:2', 'ben@example.com', 'session_cancelled', '<5304e616ed7547f687fa46c07ae66ac4@localhost>', 'session-7', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 7, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/7", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}');
INSERT INTO public.mail_messages VALUES (13, 'request_received:1:1', 'ada@example.com', 'request_received', '<d20c9e9e15e643b09bf1ed1dd11c8d9f@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (14, 'request_received:2:1', 'ada@example.com', 'request_received', '<edc4294f250943898b2151e112c54343@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 2, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-09T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (15, 'request_received:3:1', 'ada@example.com', 'request_received', '<18b3e1daec234f019ad40ad498cb3eac@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 3, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (16, 'session_confirmed:9:0:1', 'ada@example.com', 'session_confirmed', '<73199592cfe045bd8d053e1a13be83dc@localhost>', 'session-9', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 9, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/9", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}');
INSERT INTO public.mail_messages VALUES (6, 'deferred-4', 'deferred@example.com', 'test', '<547fa5b5c4df435ea4d23f827d6e075b@localhost>', NULL, 1, false, 'queued', 'No', false, 5, 1767571200000000, 1767575730000000, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (5, 'failed-3', 'failed@example.com', 'test', '<1db75285c09b46bda95c72173cc6187c@localhost>', NULL, 1, false, 'failed', 'No', true, 1, 1767571200000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (20, 'magic_link:15f7f9c8d2f94c1c9427183fb107b57d', 'ada@example.com', 'magic_link', '<741a17b2219c469cbe6391c0792f07cd@localhost>', NULL, 0, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, 1767572100000000, 1767571200000000, true, NULL, '{"data": {"minutes": 15, "new": false, "link": "[hidden]"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (11, 'session_cancelled:7:1:1', 'ada@example.com', 'session_cancelled', '<226fa5b127154466afe1a591c9c0278d@localhost>', 'session-7', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 7, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "cancelled", "hourly_rate": 9000, "currency": "EUR", "revision": 1, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/7", "starts_at": {"$instant": "2026-01-07T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-07T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 1, "cancelled": true}}');
INSERT INTO public.mail_messages VALUES (17, 'session_confirmed:9:0:2', 'ben@example.com', 'session_confirmed', '<5c323693529e49fbb89bcd326dad18c0@localhost>', 'session-9', 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 9, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": {"uid": "http://localhost:8000/api/sessions/9", "starts_at": {"$instant": "2026-01-10T00:00:00+00:00"}, "ends_at": {"$instant": "2026-01-10T01:00:00+00:00"}, "summary": "Careers: Ada and B\u00e9n", "url": "https://meet.example.com/ada", "sequence": 0, "cancelled": false}}');
INSERT INTO public.mail_messages VALUES (18, 'request_received:4:1', 'ada@example.com', 'request_received', '<f2871c6bf8f8446697d02ea13a1d2a6f@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (19, 'request_declined:4:2', 'ben@example.com', 'request_declined', '<db1ebeb43af549048984551eed2f1984@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767571200000000, NULL, NULL, 1767571200000000, false, NULL, '{"data": {"id": 4, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-11T00:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (22, 'session_unattended:5:1', 'ada@example.com', 'session_unattended', '<7c4cadc3d0fa43f4b0b835eb76db301a@localhost>', NULL, 1, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767574290000000, NULL, NULL, NULL, false, NULL, '{"data": {"id": 5, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-04T19:00:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "scheduled", "hourly_rate": 9000, "currency": "EUR", "revision": 0, "moved_at": null, "reminded_at": null, "started_at": null, "billed_at": null, "billed_minutes": null, "billed_amount": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "B\u00e9n", "role": "mentor"}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (21, 'request_expired:1:2', 'ben@example.com', 'request_expired', '<114d28463a9d46499ccf01535e5b6b35@localhost>', NULL, 1, false, 'sent', '250 OK', false, 1, 1767574290000000, NULL, NULL, 1767574350000000, false, NULL, '{"data": {"id": 1, "mentor_id": 1, "mentee_id": 2, "starts_at": {"$instant": "2026-01-05T00:05:00+00:00"}, "minutes": 60, "topic": "Careers", "created_at": {"$instant": "2026-01-05T00:00:00+00:00"}, "status": "pending", "session_id": null, "mentor": "Ada", "mentee": "B\u00e9n", "meeting_url": "https://meet.example.com/ada", "other": "Ada", "role": "mentee"}, "name": "B\u00e9n", "timezone": "Asia/Tokyo", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (23, 'weekly-1:2026-01-02T06:01:00+00:00:1', 'ada@example.com', 'weekly_report', '<af6316f0d3194e09bed22d5316116fcc@localhost>', 'weekly-1', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": [{"starts_at": {"$instant": "2026-01-05T03:00:00+00:00"}, "minutes": 60, "topic": "Careers", "other": "B\u00e9n"}]}, "name": "Ada", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzEsbnVsbF0.BYQk6uiz9MWwRy_qwA_LoFnr_mE", "calendar": null}');
INSERT INTO public.mail_messages VALUES (28, 'queued-0', 'queued@example.com', 'test', '<315c00df647d41d1a7fe64655772f0c8@localhost>', NULL, 1, false, 'queued', NULL, false, 0, 1767575070000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_messages VALUES (24, 'weekly-4:2026-01-02T06:01:00+00:00:4', 'mentor4@example.com', 'weekly_report', '<02bdd6b420f449ffa654149d9550c9e6@localhost>', 'weekly-4', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": []}, "name": "Mentor 4", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzQsbnVsbF0.nQQRv7Fc7FZRagMpE_kT4KD8_WE", "calendar": null}');
INSERT INTO public.mail_messages VALUES (25, 'weekly-5:2026-01-02T06:01:00+00:00:5', 'mentor6@example.com', 'weekly_report', '<de5e003c3f6946d3ad7bbca7eb6c587e@localhost>', 'weekly-5', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": []}, "name": "Mentor 6", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzUsbnVsbF0.DD9HTfEwMOWU8Z6rxFNgyXrzS5A", "calendar": null}');
INSERT INTO public.mail_messages VALUES (26, 'weekly-6:2026-01-02T06:01:00+00:00:6', 'mentor8@example.com', 'weekly_report', '<dd3f2335148b4f18a1c9d6c49cb709b9@localhost>', 'weekly-6', 2, false, 'held', 'It may have been sent between the backup and its restore.', false, 0, 1767575010000000, NULL, NULL, NULL, false, NULL, '{"data": {"completed": 0, "billed_minutes": 0, "amounts": {}, "new_people": 0, "since": {"$instant": "2025-12-26T06:01:00+00:00"}, "until": {"$instant": "2026-01-02T06:01:00+00:00"}, "role": "mentor", "upcoming": []}, "name": "Mentor 8", "timezone": "UTC", "unsubscribe_url": "http://localhost:8000/unsubscribe?token=WzYsbnVsbF0.EoSMce81I5qZ82wuwEMNNNE_Gc0", "calendar": null}');
INSERT INTO public.mail_messages VALUES (27, 'sending-0', 'sending@example.com', 'test', '<298c41d87c4e43339b2856efe904a949@localhost>', NULL, 1, false, 'sending', NULL, false, 1, 1767575070000000, NULL, NULL, NULL, false, NULL, '{"data": {}, "name": "", "timezone": "UTC", "unsubscribe_url": null, "calendar": null}');
INSERT INTO public.mail_restores VALUES (1767571200000000);
INSERT INTO public.mentoring_secrets VALUES ('admin_token', 'e209f9aa783ff659daa0504108cbd32fd2858fe7b6aeef21');
INSERT INTO public.mentoring_secrets VALUES ('watchdog_token', 'eb9eda07149bb078a208a85a70c7e0d03cb5a60b81ad8f30');
INSERT INTO public.mentoring_secrets VALUES ('secret_key', '2b15a7ecec8c220e1f856b2c5534e4aaa0f62e36dcffe55d');
INSERT INTO public.mentoring_version VALUES ('0003');
INSERT INTO public.report_schedules VALUES (1, 1, 'summary', 1767571200000000);
INSERT INTO public.report_schedules VALUES (2, 1, 'upcoming_sessions', 1767571200000000);
INSERT INTO public.requests VALUES (2, 1, 2, 1767916800000000, 60, 'Careers', 'pending', 1767571200000000, NULL);
INSERT INTO public.requests VALUES (3, 1, 2, 1768003200000000, 60, 'Careers', 'accepted', 1767571200000000, 9);
INSERT INTO public.requests VALUES (4, 1, 2, 1768089600000000, 60, 'Careers', 'declined', 1767571200000000, NULL);
INSERT INTO public.requests VALUES (1, 1, 2, 1767571500000000, 60, 'Careers', 'expired', 1767571200000000, NULL);
INSERT INTO public.scheduler_alerts VALUES ('8d68aa49b54144dab2cd35fb0a10d0b5', 'mail-expired', '1 message expired unsent.', 'Open the mail log, read the reason, and resend or dismiss each.', false, 1767571200000000, NULL, '{}');
INSERT INTO public.scheduler_alerts VALUES ('77412d834b9a4a85bc7e62a4bf329396', 'mail-restored', '1 message held after a restore may have been sent already.', 'Compare with your provider''s log, then release or discard held mail in the mail log.', false, 1767571200000000, NULL, '{}');
INSERT INTO public.scheduler_alerts VALUES ('05d1919611174556b5be45f16b4d67b6', 'mail-unconfirmed', '1 message may or may not have arrived.', 'Look for each one''s Message-ID in your provider''s log, then resend or dismiss it in the mail log.', false, 1767571200000000, NULL, '{}');
INSERT INTO public.scheduler_alerts VALUES ('756e38b80e5c403189ab8fdc5e3fa77d', 'job-paused:purge-tokens', 'purge-tokens has been paused since 2026-01-05 00:00 UTC.', 'Resume it. Its ticks are passed over until then.', false, 1767575010000000, NULL, '{}');
INSERT INTO public.scheduler_alerts VALUES ('d85d2ded6a7845fdba1c7d9a4aa711d5', 'mail-late', '1 message waited over 15 minutes to be sent.', 'Read the replies to queued mail in the mail log, and try the SMTP server with `mentoring check`.', false, 1767575010000000, NULL, '{}');
INSERT INTO public.scheduler_alerts VALUES ('9a7d400436134a58b7e3dff1e04f119c', 'mail-failed', '1 message could not be delivered.', 'Open the mail log, read the reason, and resend or dismiss each.', false, 1767571200000000, 1767575010000000, '{}');
INSERT INTO public.scheduler_heartbeats VALUES (1, 1767574290000000);
INSERT INTO public.scheduler_heartbeats VALUES (2, 1767574800000000);
INSERT INTO public.scheduler_identity VALUES (1, '75dc87af-3d12-4726-915b-6875a2bd0fbc', 1767571200000000, NULL);
INSERT INTO public.scheduler_processes VALUES ('bf0a3e19a328', 'vm', 'server', 16515, '{"auto-end-sessions": {"declared": true, "idempotent": true}, "expire-requests": {"declared": true, "idempotent": true}, "heartbeat": {"declared": true, "idempotent": true}, "prune-history": {"declared": true, "idempotent": true}, "purge-tokens": {"declared": true, "idempotent": true}, "scheduled-report": {"declared": false, "idempotent": true}, "session-reminders": {"declared": true, "idempotent": true}, "weekly-reports": {"declared": true, "idempotent": true}, "work": {"declared": false, "idempotent": true}}', 60, 19, 1767574290000000, 1767575130000000, true);
INSERT INTO public.scheduler_runs VALUES (1, 'hangs', 'work', 'timed_out', 1767571320000000, 1, NULL, true, false, false, NULL, 1767571320000000, 1767571320000000, 120000, 0, '5f17259af077', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO public.scheduler_runs VALUES (3, 'hangs', 'work', 'skipped', 1767571320000000, 2, NULL, true, false, false, NULL, 1767572340000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL);
INSERT INTO public.scheduler_runs VALUES (2, 'fails', 'work', 'failed', 1767571380000000, 1, NULL, true, false, false, NULL, 1767571380000000, 1767571440000000, 0, 0, '5f17259af077', '{"fails": true}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 10, in work
    raise ValueError("no")
ValueError: no
');
INSERT INTO public.scheduler_runs VALUES (6, 'purge-tokens', 'purge-tokens', 'paused', 1767571500000000, 0, NULL, false, false, false, 1767571500000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (4, 'hangs', 'work', 'timed_out', 1767571440000000, 1, NULL, true, false, false, NULL, 1767571440000000, 1767571440000000, 120000, 0, '5f17259af077', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO public.scheduler_runs VALUES (7, 'hangs', 'work', 'skipped', 1767571440000000, 2, NULL, true, false, false, NULL, 1767572460000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL);
INSERT INTO public.scheduler_runs VALUES (9, 'heartbeat', 'heartbeat', 'missed', 1767572100000000, 0, NULL, false, false, false, 1767573000000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (10, 'session-reminders', 'session-reminders', 'missed', 1767572100000000, 0, NULL, false, false, false, 1767573000000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (11, 'auto-end-sessions', 'auto-end-sessions', 'missed', 1767572400000000, 0, NULL, false, false, false, 1767572400000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (16, 'greets', 'work', 'missed', 1767571800000000, 0, NULL, true, false, false, 1767573600000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (13, 'heartbeat', 'heartbeat', 'succeeded', 1767573900000000, 1, NULL, false, false, false, NULL, 1767573900000000, 1767574290000000, 0, 0, 'bf0a3e19a328', NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (14, 'session-reminders', 'session-reminders', 'succeeded', 1767573900000000, 1, NULL, false, false, false, NULL, 1767573900000000, 1767574290000000, 0, 0, 'bf0a3e19a328', NULL, '{"reminded": 0}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (12, 'expire-requests', 'expire-requests', 'succeeded', 1767571800000000, 1, NULL, false, false, false, NULL, 1767571800000000, 1767574290000000, 0, 0, 'bf0a3e19a328', NULL, '{"expired": 1}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (15, 'auto-end-sessions', 'auto-end-sessions', 'succeeded', 1767574200000000, 1, NULL, false, false, false, NULL, 1767574200000000, 1767574290000000, 0, 0, 'bf0a3e19a328', NULL, '{"ended": 0, "unattended": 1}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (5, 'fails', 'work', 'failed', 1767571380000000, 2, NULL, true, false, false, NULL, 1767572340000000, 1767574290000000, 0, 0, 'bf0a3e19a328', '{"fails": true}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 10, in work
    raise ValueError("no")
ValueError: no
');
INSERT INTO public.scheduler_runs VALUES (18, 'greets', 'work', 'succeeded', 1767574200000000, 1, NULL, true, false, false, NULL, 1767574200000000, 1767574290000000, 0, 0, 'bf0a3e19a328', '{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', '{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (8, 'hangs', 'work', 'interrupted', 1767571560000000, 1, NULL, true, false, false, NULL, 1767571560000000, 1767571560000000, 2790000, 0, '5f17259af077', '{"takes": 9999}', NULL, 'The process died or froze before the run ended.', NULL);
INSERT INTO public.scheduler_runs VALUES (19, 'hangs', 'work', 'skipped', 1767571560000000, 2, NULL, true, false, false, NULL, 1767574350000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL);
INSERT INTO public.scheduler_runs VALUES (20, 'hangs', 'work', 'missed', 1767571680000000, 0, NULL, true, false, false, 1767574200000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (22, 'hangs', 'work', 'skipped', 1767574440000000, 0, NULL, true, false, false, 1767574440000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (21, 'hangs', 'work', 'timed_out', 1767574320000000, 1, NULL, true, false, false, NULL, 1767574320000000, 1767574350000000, 120000, 0, 'bf0a3e19a328', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO public.scheduler_runs VALUES (23, 'hangs', 'work', 'skipped', 1767574320000000, 2, NULL, true, false, false, NULL, 1767575370000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL);
INSERT INTO public.scheduler_runs VALUES (24, 'hangs', 'work', 'timed_out', 1767574560000000, 1, NULL, true, false, false, NULL, 1767574560000000, 1767574560000000, 120000, 0, 'bf0a3e19a328', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO public.scheduler_runs VALUES (25, 'hangs', 'work', 'skipped', 1767574560000000, 2, NULL, true, false, false, NULL, 1767575580000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, 'The retry gave way to the next tick.', NULL);
INSERT INTO public.scheduler_runs VALUES (26, 'hangs', 'work', 'timed_out', 1767574680000000, 1, NULL, true, false, false, NULL, 1767574680000000, 1767574680000000, 120000, 0, 'bf0a3e19a328', '{"takes": 9999}', NULL, 'TimeoutError: the run took over 120 s', 'Timed out at:
  File "/app/tests/released/sample_jobs.py", line 8, in work
    await run.scheduler.clock.sleep(run.args.get("takes", 0))
  File "/app/scheduler/clock.py", line 60, in sleep
    await self.wait(asyncio.Event(), seconds)
  File "/app/scheduler/virtual.py", line 103, in wait
    await event.wait()
  File "/usr/lib/python3.11/asyncio/locks.py", line 213, in wait
    await fut
');
INSERT INTO public.scheduler_runs VALUES (27, 'hangs', 'work', 'queued', 1767574680000000, 2, true, true, false, false, NULL, 1767575700000000, NULL, NULL, 0, NULL, '{"takes": 9999}', NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (17, 'rests', 'work', 'paused', 1767571800000000, 0, NULL, true, false, false, 1767574800000000, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (29, 'session-reminders', 'session-reminders', 'succeeded', 1767574800000000, 1, NULL, false, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, 'bf0a3e19a328', NULL, '{"reminded": 0}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (28, 'heartbeat', 'heartbeat', 'succeeded', 1767574800000000, 1, NULL, false, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, 'bf0a3e19a328', NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (31, 'greets', 'work', 'succeeded', 1767574800000000, 1, NULL, true, false, false, NULL, 1767574800000000, 1767574800000000, 0, 0, 'bf0a3e19a328', '{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', '{"said": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (32, 'fails', 'work', 'failed', 1767574980000000, 1, NULL, true, false, false, NULL, 1767574980000000, 1767574980000000, 0, 0, 'bf0a3e19a328', '{"fails": true}', NULL, 'ValueError: no', 'Traceback (most recent call last):
  File "/app/tests/released/sample_jobs.py", line 10, in work
    raise ValueError("no")
ValueError: no
');
INSERT INTO public.scheduler_runs VALUES (33, 'fails', 'work', 'queued', 1767574980000000, 2, true, true, false, false, NULL, 1767575880000000, NULL, NULL, 0, NULL, '{"fails": true}', NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (34, 'weekly-reports', 'weekly-reports', 'succeeded', 1767575010000001, 1, NULL, false, true, false, NULL, 1767575010000000, 1767575010000000, 0, 0, 'bf0a3e19a328', NULL, '{"reports": 4}', NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (35, 'runs', 'work', 'running', 1767575100000000, 1, true, true, false, false, NULL, 1767575100000000, 1767575100000000, NULL, 0, 'bf0a3e19a328', '{"takes": 60}', NULL, NULL, NULL);
INSERT INTO public.scheduler_runs VALUES (36, 'waits', 'work', 'queued', 1767575100000000, 1, true, true, false, false, NULL, 1767575100000000, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('report-1', 'scheduled-report', '0 6 * * MON', 'Europe/Paris', '{"id": 1}', true, NULL, 1767589200000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('report-2', 'scheduled-report', '0 7 * * *', 'UTC', '{"id": 2}', true, 1767571200000000, 1767596400000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('prune-history', 'prune-history', '25 3 * * *', 'UTC', NULL, false, NULL, 1767583500000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('purge-tokens', 'purge-tokens', '5 0 * * *', 'UTC', NULL, false, 1767571200000000, 1767657900000000, 1767571500000000, NULL, 'paused', 1767571500000000, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('expire-requests', 'expire-requests', '10 * * * *', 'UTC', NULL, false, NULL, 1767575400000000, 1767574290000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('auto-end-sessions', 'auto-end-sessions', '20,50 * * * *', 'UTC', NULL, false, NULL, 1767576000000000, 1767574290000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('hangs', 'work', '*/2 1 5 1 *', 'Europe/Paris', '{"takes": 9999}', true, NULL, 1799107200000000, 1767574680000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('heartbeat', 'heartbeat', '*/15 * * * *', 'UTC', NULL, false, NULL, 1767575700000000, 1767574800000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('session-reminders', 'session-reminders', '0,15,30,45 * * * *', 'UTC', NULL, false, NULL, 1767575700000000, 1767574800000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('greets', 'work', '*/10 * * * *', 'Europe/Paris', '{"say": "Gr\u00fc\u00dfe, ''all'' \\ \u65e5\u672c"}', true, NULL, 1767575400000000, 1767574800000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('rests', 'work', '*/10 * * * *', 'Europe/Paris', NULL, true, 1767571200000000, 1767575400000000, 1767574800000000, NULL, 'paused', 1767571800000000, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('fails', 'work', '3 * * * *', 'Europe/Paris', '{"fails": true}', true, NULL, 1767578580000000, 1767574980000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('weekly-reports', 'weekly-reports', '1 6 * * 5', 'UTC', NULL, false, NULL, 1767938460000000, 1767571200000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('runs', 'work', '5 2 * * *', 'Europe/Paris', '{"takes": 60}', true, NULL, 1767661500000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_schedules VALUES ('waits', 'work', '5 2 * * *', 'Europe/Paris', NULL, true, NULL, 1767661500000000, 1767575100000000, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571200000000, 'failed', '5f17259af077', 1, 0, 60000);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571200000000, 'timed_out', '5f17259af077', 2, 240000, 0);
INSERT INTO public.scheduler_tallies VALUES ('heartbeat', 1767573900000000, 'succeeded', 'bf0a3e19a328', 1, 0, 390000);
INSERT INTO public.scheduler_tallies VALUES ('session-reminders', 1767573900000000, 'succeeded', 'bf0a3e19a328', 1, 0, 390000);
INSERT INTO public.scheduler_tallies VALUES ('expire-requests', 1767571800000000, 'succeeded', 'bf0a3e19a328', 1, 0, 2490000);
INSERT INTO public.scheduler_tallies VALUES ('auto-end-sessions', 1767574200000000, 'succeeded', 'bf0a3e19a328', 1, 0, 90000);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571200000000, 'failed', 'bf0a3e19a328', 1, 0, 2910000);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574200000000, 'succeeded', 'bf0a3e19a328', 1, 0, 90000);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767571500000000, 'interrupted', '5f17259af077', 1, 2790000, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574200000000, 'timed_out', 'bf0a3e19a328', 1, 120000, 30000);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574500000000, 'timed_out', 'bf0a3e19a328', 2, 240000, 0);
INSERT INTO public.scheduler_tallies VALUES ('session-reminders', 1767574800000000, 'succeeded', 'bf0a3e19a328', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('heartbeat', 1767574800000000, 'succeeded', 'bf0a3e19a328', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574800000000, 'succeeded', 'bf0a3e19a328', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('work', 1767574800000000, 'failed', 'bf0a3e19a328', 1, 0, 0);
INSERT INTO public.scheduler_tallies VALUES ('weekly-reports', 1767574800000000, 'succeeded', 'bf0a3e19a328', 1, 0, 0);
INSERT INTO public.scheduler_version VALUES ('0002');
INSERT INTO public.sessions VALUES (1, 4, 2, 1767139200000000, 60, 'Careers', 'completed', 1767571200000000, 15000, 'HUF', 0, NULL, NULL, 1767568500000000, 1767571200000000, 45, 11250);
INSERT INTO public.sessions VALUES (2, 5, 2, 1766966400000000, 60, 'Careers', 'completed', 1767571200000000, 7000, 'JPY', 0, NULL, NULL, 1767568500000000, 1767571200000000, 45, 5250);
INSERT INTO public.sessions VALUES (3, 6, 2, 1766793600000000, 60, 'Careers', 'completed', 1767571200000000, 25500, 'KWD', 0, NULL, NULL, 1767568500000000, 1767571200000000, 45, 19125);
INSERT INTO public.sessions VALUES (4, 1, 2, 1766707200000000, 60, 'Careers', 'completed', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, 1767568200000000, 1767571200000000, 50, 7500);
INSERT INTO public.sessions VALUES (6, 1, 2, 1767582000000000, 60, 'Careers', 'scheduled', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (7, 1, 2, 1767744000000000, 60, 'Careers', 'cancelled', 1767571200000000, 9000, 'EUR', 1, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (8, 1, 2, 1767573000000000, 60, 'Careers', 'running', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, 1767571200000000, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (9, 1, 2, 1768003200000000, 60, 'Careers', 'scheduled', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (5, 1, 2, 1767553200000000, 60, 'Careers', 'unattended', 1767571200000000, 9000, 'EUR', 0, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.throttles VALUES ('72d6acc9ddd01fcc39d07e564a44aab64f1ea3613a19e48974382efab21d859c', 1, 1767572100000000);
INSERT INTO public.throttles VALUES ('47efb1f322c3b769c07325819bbbac83a492b5656d4a7f5ec4bc3131e8f4a47d', 1, 1767572100000000);
INSERT INTO public.throttles VALUES ('7f978adf5d8fb8b6d9c5be58a1de626c47a59c2a78976e29c6cbae22237b067f', 2, 1767572100000000);
INSERT INTO public.tokens VALUES (2, '3481e061a93187f4f0c1fa16892296bb483f5956ec2a0a05410a718efb3eb977', 'sign_in', 1, NULL, 1770163200000000);
INSERT INTO public.unreported VALUES ('weekly-4', 1);
INSERT INTO public.unreported VALUES ('weekly-5', 2);
INSERT INTO public.unreported VALUES ('weekly-6', 3);
INSERT INTO public.unreported VALUES ('weekly-1', 4);
INSERT INTO public.users VALUES (2, 'ben@example.com', 'Bén', 'mentee', 'Asia/Tokyo', 0, 'USD', NULL, true, true, NULL, NULL, 1767571200000000, NULL);
INSERT INTO public.users VALUES (3, 'mentee3@example.com', 'Mentee 3', 'mentee', 'UTC', 0, 'USD', NULL, false, true, NULL, NULL, 1767571200000000, NULL);
INSERT INTO public.users VALUES (1, 'ada@example.com', 'Ada', 'mentor', 'UTC', 9000, 'EUR', 'https://meet.example.com/ada', true, true, 1767333660000000, 1767571200000000, 1767571200000000, '$argon2id$v=19$m=65536,t=3,p=4$sitgE/6rGgGYb7H/rvCA2A$M5VQO6YNfO97zJZZgwZQuW1C5NIXq7Z5frNJ1tf6KPU');
INSERT INTO public.users VALUES (4, 'mentor4@example.com', 'Mentor 4', 'mentor', 'UTC', 15000, 'HUF', NULL, true, true, 1767333660000000, NULL, 1767571200000000, NULL);
INSERT INTO public.users VALUES (5, 'mentor6@example.com', 'Mentor 6', 'mentor', 'UTC', 7000, 'JPY', NULL, true, true, 1767333660000000, NULL, 1767571200000000, NULL);
INSERT INTO public.users VALUES (6, 'mentor8@example.com', 'Mentor 8', 'mentor', 'UTC', 25500, 'KWD', NULL, true, true, 1767333660000000, NULL, 1767571200000000, NULL);
SELECT pg_catalog.setval('public.mail_attempts_id_seq', 23, true);
SELECT pg_catalog.setval('public.mail_messages_id_seq', 28, true);
SELECT pg_catalog.setval('public.report_schedules_id_seq', 2, true);
SELECT pg_catalog.setval('public.requests_id_seq', 4, true);
SELECT pg_catalog.setval('public.scheduler_heartbeats_id_seq', 2, true);
SELECT pg_catalog.setval('public.scheduler_runs_id_seq', 36, true);
SELECT pg_catalog.setval('public.sessions_id_seq', 9, true);
SELECT pg_catalog.setval('public.tokens_id_seq', 2, true);
SELECT pg_catalog.setval('public.users_id_seq', 6, true);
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
ALTER TABLE ONLY public.mail_restores
    ADD CONSTRAINT mail_restores_pkey PRIMARY KEY (at);
ALTER TABLE ONLY public.mentoring_secrets
    ADD CONSTRAINT mentoring_secrets_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.mentoring_version
    ADD CONSTRAINT mentoring_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.report_schedules
    ADD CONSTRAINT report_schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_alerts
    ADD CONSTRAINT scheduler_alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_heartbeats
    ADD CONSTRAINT scheduler_heartbeats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_identity
    ADD CONSTRAINT scheduler_identity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_processes
    ADD CONSTRAINT scheduler_processes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_runs
    ADD CONSTRAINT scheduler_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.scheduler_schedules
    ADD CONSTRAINT scheduler_schedules_pkey PRIMARY KEY (key);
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
ALTER TABLE ONLY public.unreported
    ADD CONSTRAINT unreported_pkey PRIMARY KEY (report_key, session_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_email_key UNIQUE (email);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
CREATE INDEX ix_report_schedules_user_id ON public.report_schedules USING btree (user_id);
CREATE INDEX ix_throttles_expires_at ON public.throttles USING btree (expires_at);
CREATE INDEX ix_tokens_expires_at ON public.tokens USING btree (expires_at);
CREATE INDEX ix_tokens_user_id ON public.tokens USING btree (user_id);
CREATE INDEX mail_messages_expiry ON public.mail_messages USING btree (status, expires_at);
CREATE INDEX mail_messages_recipient ON public.mail_messages USING btree (recipient, id);
CREATE INDEX mail_messages_status ON public.mail_messages USING btree (status, id, dismissed);
CREATE INDEX mail_messages_topic ON public.mail_messages USING btree (topic, status);
CREATE INDEX mail_messages_turn ON public.mail_messages USING btree (status, priority, id, retry_at);
CREATE INDEX mail_messages_with_body ON public.mail_messages USING btree (queued_at) WHERE (body IS NOT NULL);
CREATE INDEX requests_by_mentee ON public.requests USING btree (mentee_id);
CREATE INDEX requests_by_mentor ON public.requests USING btree (mentor_id);
CREATE INDEX requests_by_status ON public.requests USING btree (status, id);
CREATE INDEX scheduler_alerts_ended ON public.scheduler_alerts USING btree (ended_at);
CREATE UNIQUE INDEX scheduler_processes_duty ON public.scheduler_processes USING btree (on_duty) WHERE (on_duty IS NOT NULL);
CREATE UNIQUE INDEX scheduler_runs_flag ON public.scheduler_runs USING btree (schedule) WHERE (flag IS NOT NULL);
CREATE INDEX scheduler_runs_job ON public.scheduler_runs USING btree (job, id);
CREATE INDEX scheduler_runs_notable ON public.scheduler_runs USING btree (status, id, job) WHERE ((status <> 'queued'::text) AND (status <> 'running'::text) AND (status <> 'succeeded'::text));
CREATE UNIQUE INDEX scheduler_runs_once ON public.scheduler_runs USING btree (schedule, tick, attempt);
CREATE INDEX scheduler_runs_queue ON public.scheduler_runs USING btree (announced, pooled, start_at, id) WHERE (status = 'queued'::text);
CREATE INDEX scheduler_runs_success ON public.scheduler_runs USING btree (job, started_at) WHERE ((status = 'succeeded'::text) AND (NOT pooled));
CREATE INDEX scheduler_schedules_computed ON public.scheduler_schedules USING btree (computed_at) WHERE (unreadable IS NULL);
CREATE INDEX scheduler_schedules_due ON public.scheduler_schedules USING btree (pooled, next_tick) WHERE (unreadable IS NULL);
CREATE INDEX scheduler_schedules_unreadable ON public.scheduler_schedules USING btree (key) WHERE (unreadable IS NOT NULL);
CREATE INDEX sessions_by_mentee ON public.sessions USING btree (mentee_id, starts_at);
CREATE INDEX sessions_by_mentor ON public.sessions USING btree (mentor_id, starts_at);
CREATE INDEX sessions_by_status ON public.sessions USING btree (status, id);
CREATE INDEX users_by_role ON public.users USING btree (role, id);
ALTER TABLE ONLY public.mail_attempts
    ADD CONSTRAINT mail_attempts_message_fkey FOREIGN KEY (message) REFERENCES public.mail_messages(id);
ALTER TABLE ONLY public.report_schedules
    ADD CONSTRAINT report_schedules_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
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
ALTER TABLE ONLY public.unreported
    ADD CONSTRAINT unreported_session_id_fkey FOREIGN KEY (session_id) REFERENCES public.sessions(id);
